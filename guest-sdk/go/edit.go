package wasmit

import (
	"encoding/json"
	"errors"
	"strings"

	edit "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_edit"
	host "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_types"
	"wasmit.dev/sdk/internal/wit/types"
)

type edited = types.Result[types.Unit, string]

// Set replaces whatever is here. As with every edit, missing parents are created, only Mutate may
// do it, and an error means that nothing has changed.
func (p Path) Set(value any) error { return p.send(edit.Set, value) }

// SetIfUnset sets a default, which yields to the request, to any policy's [Path.Set] and to
// defaults of a higher priority. Prefer it to reading the field and then setting it.
func (p Path) SetIfUnset(value any) error { return p.send(edit.SetIfUnset, value) }

// Remove removes this key or list item, if it is there.
func (p Path) Remove() error { return refusal(edit.Remove(p.host)) }

// Insert inserts into the list here. It always adds, so check first to stay idempotent.
func (p Path) Insert(index int, value any) error {
	return p.send(func(at host.Path, text string) edited {
		return edit.Insert(at, position(index), text)
	}, value)
}

// Append adds to the end of the list here. It always adds, so check first to stay idempotent.
func (p Path) Append(value any) error { return p.send(edit.Append, value) }

// Merge merges maps by key and lists by Kubernetes' keys, never dropping or reordering what is here.
func (p Path) Merge(value any) error { return p.send(edit.Merge, value) }

// MergeIfUnset is as [Path.Merge], with each value a default.
func (p Path) MergeIfUnset(value any) error { return p.send(edit.MergeIfUnset, value) }

// JSONPatch applies a strict RFC 6902 patch whose pointers start here, all of it or none.
func (p Path) JSONPatch(operations any) error { return p.send(edit.JsonPatch, operations) }

// ApplyDifference makes the edits that turn before into after. A field that is in neither stays.
func (p Path) ApplyDifference(before, after any) error {
	old, err := json.Marshal(before)
	if err != nil {
		return err
	}
	return p.send(func(at host.Path, text string) edited {
		return edit.ApplyDifference(at, string(old), text)
	}, after)
}

// Update reads the value as a T, and writes back only what change changed. Fields that T does not
// know are safe.
func Update[T any](at Path, change func(*T)) error {
	var value T
	if err := at.Get(&value); err != nil {
		return err
	}
	before, err := json.Marshal(&value)
	if err != nil {
		return err
	}
	change(&value)
	return at.ApplyDifference(json.RawMessage(before), &value)
}

func (p Path) send(call func(host.Path, string) edited, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return refusal(call(p.host, string(text)))
}

func refusal[T any](result types.Result[T, string]) error {
	if result.Tag() == types.ResultErr {
		return errors.New(strings.Clone(result.Err()))
	}
	return nil
}
