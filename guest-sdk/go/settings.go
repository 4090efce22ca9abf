package wasmit

import "reflect"

// settings reads a manifest's settings over the policy's defaults.
func (p *Policy[Settings]) settings(read func(into any) error) (Settings, error) {
	settings := p.Defaults
	collections := collectionsIn(reflect.ValueOf(&settings).Elem())
	// encoding/json would add to a default map, and reuse the items of a default list.
	defaults := make([]any, len(collections))
	for index, collection := range collections {
		defaults[index] = collection.Interface()
		collection.SetZero()
	}
	err := read(&settings)
	for index, collection := range collections {
		if collection.IsNil() {
			collection.Set(reflect.ValueOf(defaults[index]))
		}
	}
	return settings, err
}

// collectionsIn finds the maps and slices that are set, at any depth of structs.
func collectionsIn(value reflect.Value) (found []reflect.Value) {
	switch value.Kind() {
	case reflect.Map, reflect.Slice:
		if value.CanSet() && !value.IsNil() {
			found = append(found, value)
		}
	case reflect.Pointer:
		found = collectionsIn(value.Elem())
	case reflect.Struct:
		for index := range value.NumField() {
			found = append(found, collectionsIn(value.Field(index))...)
		}
	}
	return found
}
