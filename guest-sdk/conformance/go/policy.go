// The conformance policy in Go.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"

	wasmit "wasmit.dev/sdk"
)

type Settings struct {
	Greeting string `json:"greeting" description:"What to say."`
	Retries  int    `json:"retries"`
	Owners   []struct {
		TeamName string `json:"teamName"`
		ID       int64  `json:"id"`
	} `json:"owners"`
	Expression wasmit.CEL `json:"expression,omitempty"`
}

type fields = map[string]any

var (
	object      = wasmit.Object()
	data, found = object.At("data"), object.At("found")
	runs        int
)

func init() {
	wasmit.Export(wasmit.Policy[Settings]{
		Rules:    wasmit.PodsAndWorkloads,
		Defaults: Settings{Retries: 3},
		Check: func(settings Settings) error {
			if settings.Greeting == "" {
				return errors.New("the greeting is empty")
			}
			return nil
		},
		Mutate:   mutate,
		Validate: validate,
	})
}

func mutate(settings Settings) error {
	switch user() {
	case "read":
		return found.Set(read())
	case "request":
		return found.Set(fields{
			"operation":    must(wasmit.Request().At("operation").Text()),
			"old":          must(wasmit.OldObject().At("data", "text").Text()),
			"oldContainer": wasmit.OldObject().Containers()[0].Name,
			"team":         must(wasmit.Namespace().At("metadata", "labels", "team").Text()),
		})
	case "workload":
		return workload()
	case "edit":
		return edit()
	case "sign":
		for _, container := range object.Containers() {
			if err := container.At("env").Merge([]fields{{"name": settings.Greeting, "value": "signed"}}); err != nil {
				return err
			}
		}
	case "difference":
		type partial struct {
			Number int `json:"number"`
		}
		return wasmit.Update(data, func(value *partial) { value.Number++ })
	case "refused":
		wasmit.Warn(wasmit.Request().At("name").Set("other").Error())
	case "keys":
		for _, key := range data.Keys() {
			if err := found.At(key).Set(must(data.At(key).Text())); err != nil {
				return err
			}
		}
	case "text":
		return found.Set(must(data.At("text").Text()) + " ✓🦀")
	case "integers":
		sum := must(data.At("number").Integer()) + 2
		return found.Set(fields{"copy": copyOf(data), "sum": sum, "setting": settings.Owners[0].ID})
	case "settings":
		team := settings.Owners[0].TeamName
		return found.Set(fields{"greeting": settings.Greeting, "retries": settings.Retries, "team": team})
	case "library":
		return library(settings.Expression)
	case "cluster":
		return lookUp()
	case "fresh":
		countRun("mutate")
	case "deny":
		return wasmit.Deny("not today ✋")
	case "error":
		return errors.New("out of luck")
	case "crash":
		panic("boom")
	case "spin":
		for {
			runs++
		}
	case "garbage":
		first, copies := copyOf(object.Path), 0
		for range 100 {
			if copyOf(object.Path)["kind"] == "Pod" {
				copies++
			}
		}
		return found.Set(fields{"copies": copies, "first": first["kind"]})
	case "print":
		fmt.Println("printed ✓")
	case "random":
		return found.Set(fmt.Sprint(rand.Uint64()))
	}
	return nil
}

func validate(Settings) error {
	switch user() {
	case "fresh":
		countRun("validate")
	case "judge":
		wasmit.Warn("look out ⚠")
		return wasmit.Deny("no such image", object.Containers()[0].At("image"), data.At("text"))
	}
	return nil
}

func read() fields {
	names := []string{"missing", "null", "boolean", "number", "text", "items", "map"}
	var kinds []string
	for _, key := range []string{"text", "boolean", "number", "nothing", "list", "map", "absent"} {
		kinds = append(kinds, names[data.At(key).Peek().Kind])
	}
	return fields{
		"kinds":    kinds,
		"text":     must(data.At("text").Text()),
		"boolean":  must(data.At("boolean").Boolean()),
		"number":   must(data.At("number").Integer()),
		"keys":     data.At("map").Keys(),
		"length":   len(data.At("list").Items()),
		"copy":     copyOf(data.At("map")),
		"byIndex":  must(data.At("list").Index(2).Text()),
		"byFields": must(data.At("named").Named("second").At("value").Integer()),
	}
}

func workload() error {
	err := errors.Join(
		must(object.PodTemplate()).At("metadata", "labels", "seen").Set("yes"),
		must(object.PodSpec()).At("hostname").Set("host"),
	)
	names := map[wasmit.ContainerType]string{wasmit.Init: "init", wasmit.Regular: "regular"}
	for _, container := range object.Containers() {
		err = errors.Join(err, container.At("workingDir").SetIfUnset("/"+names[container.Type]+"/"+container.Name))
	}
	return err
}

func edit() error {
	return errors.Join(
		data.At("text").Set("b"),
		data.At("boolean").Remove(),
		data.At("number").SetIfUnset(0),
		data.At("nothing").SetIfUnset("default"),
		data.At("list").Insert(0, "zero"),
		data.At("list").Append("four"),
		data.At("map").Merge(fields{"a": fields{"merged": true}}),
		data.At("map").MergeIfUnset(fields{"b": 2, "default": 2}),
		data.At("named").Index(0).At("value").Set(10),
		data.At("named").Named("third").At("value").Set(3),
		data.At("new", "deep").Set(fields{}),
		data.At("new").JSONPatch(json.RawMessage(`[{"op": "add", "path": "/deep/patched", "value": true}]`)),
	)
}

func library(expression wasmit.CEL) error {
	var evaluated int
	if err := expression.Evaluate(fields{"factor": 2}, &evaluated); err != nil {
		return err
	}
	image := must(wasmit.ParseImage("nginx:1.27"))
	compare := func(quantity wasmit.Quantity) int { return must(quantity.Compare("1")) }
	_, isImage := wasmit.ParseImage("?")
	_, hasValue := wasmit.Quantity("?").Value()
	_, hasOrder := wasmit.Quantity("?").Compare("1")
	return found.Set(fields{
		"image":      []string{image.Registry, image.Repository, image.Tag},
		"value":      must(wasmit.Quantity("250m").Value()),
		"order":      []int{compare("999m"), compare("1000m"), compare("1Ki")},
		"recognised": []bool{isImage, hasValue, hasOrder},
		"evaluated":  evaluated,
	})
}

func lookUp() error {
	first, _, firstErr := wasmit.Find("", "configmaps", "default", "first")
	_, hasThird, thirdErr := wasmit.Find("", "configmaps", "default", "third")
	all, allErr := wasmit.FindAll("", "configmaps", "")
	var names []string
	for _, one := range all {
		names = append(names, must(one.At("metadata", "name").Text()))
	}
	_, refusal := wasmit.FindAll("", "secrets", "")
	wasmit.Warn(refusal.Error())
	colour := must(first.At("data", "colour").Text())
	return errors.Join(firstErr, thirdErr, allErr, found.Set(fields{"colour": colour, "absent": !hasThird, "all": names}))
}

func user() string { return must(wasmit.Request().At("userInfo", "username").Text()) }

func countRun(phase string) {
	runs++
	wasmit.Warn(fmt.Sprintf("%s is run %d", phase, runs))
}

func copyOf(at wasmit.Path) (value fields) {
	if err := at.Get(&value); err != nil {
		panic(err)
	}
	return value
}

func must[T any](value T, ok bool) T {
	if !ok {
		panic("a value is missing")
	}
	return value
}

func main() {}
