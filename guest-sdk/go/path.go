package wasmit

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	read "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_read"
	host "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_types"
)

// Path is a location in one of the documents of a review. Nothing needs to be there.
//
// Building a path asks nothing of the host. Each read is one call, and is recorded: a mutator runs
// again when another one changes what it read, so read no more than you need.
type Path struct{ host host.Path }

// Kind says what is at a path.
type Kind uint8

// The kinds, in the order of the WIT.
const (
	Missing Kind = iota
	Null
	Boolean
	Number
	Text
	List
	Map
)

// Node is what is at a path, without what is inside it.
type Node struct {
	Kind    Kind
	Boolean bool
	// Text is a string itself, or a number's digits.
	Text string
	// Length is that of a list.
	Length int
}

func root(origin host.Origin) Path { return Path{host.Path{Origin: origin}} }

func place(number uint32) Path { return root(host.MakeOriginPlace(number)) }

// At steps down through map keys. They are never escaped.
func (p Path) At(keys ...string) Path {
	for _, key := range keys {
		p = p.then(host.MakeStepKey(key))
	}
	return p
}

// Index steps to a position in a list.
func (p Path) Index(index int) Path { return p.then(host.MakeStepIndex(position(index))) }

// Item steps to the first list item that has all of these fields. An edit creates it.
// It panics if they are not JSON values.
func (p Path) Item(fields map[string]any) Path {
	text, err := json.Marshal(fields)
	if err != nil {
		panic(err)
	}
	return p.then(host.MakeStepItem(string(text)))
}

// Named steps to the list item with this name. An edit creates it.
func (p Path) Named(name string) Path { return p.Item(map[string]any{"name": name}) }

func (p Path) then(step host.Step) Path {
	p.host.Steps = append(slices.Clip(p.host.Steps), step)
	return p
}

// Get copies the value into what `into` points at, and leaves that alone if the value is missing.
// It costs the value's size. In an `any`, a number becomes a [json.Number].
func (p Path) Get(into any) error {
	if text, ok := read.Get(p.host).Get(); ok {
		return decode(text, into)
	}
	return nil
}

// Peek gives the scalar here, or the kind of collection. It costs the same at any size.
func (p Path) Peek() Node {
	found := read.Peek(p.host)
	node := Node{Kind: Kind(found.Tag())}
	switch node.Kind {
	case Boolean:
		node.Boolean = found.Boolean()
	case Number:
		node.Text = strings.Clone(found.Number())
	case Text:
		node.Text = strings.Clone(found.Text())
	case List:
		node.Length = int(found.Items())
	}
	return node
}

// IsSet says whether there is a value other than null.
func (p Path) IsSet() bool { return p.Peek().Kind > Null }

// Text gives the string here, if there is one.
func (p Path) Text() (string, bool) {
	if node := p.Peek(); node.Kind == Text {
		return node.Text, true
	}
	return "", false
}

// Boolean gives the boolean here, if there is one.
func (p Path) Boolean() (value, ok bool) {
	node := p.Peek()
	return node.Boolean, node.Kind == Boolean
}

// Integer gives the whole number here, if there is one.
func (p Path) Integer() (int64, bool) {
	if node := p.Peek(); node.Kind == Number {
		number, err := strconv.ParseInt(node.Text, 10, 64)
		return number, err == nil
	}
	return 0, false
}

// Keys gives the keys of the map here, in order. There are none if there is no map.
func (p Path) Keys() []string {
	keys := read.Keys(p.host)
	for index, key := range keys {
		keys[index] = strings.Clone(key)
	}
	return keys
}

// Items gives a path to each item of the list here. There are none if there is no list.
func (p Path) Items() []Path {
	items := make([]Path, p.Peek().Length)
	for index := range items {
		items[index] = p.Index(index)
	}
	return items
}

func position(index int) uint32 {
	if index < 0 || index > math.MaxUint32 {
		panic(fmt.Sprintf("%d is not a position in a list", index))
	}
	return uint32(index)
}

// decode keeps no reference to the text.
func decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
