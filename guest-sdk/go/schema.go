package wasmit

import (
	"encoding"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
)

type schema = map[string]any

// schemaOf gives the JSON Schema of a value's type, with every struct closed to unknown keys: a
// misspelt setting must not pass for an absent one. The value supplies the defaults.
func schemaOf(value reflect.Value) schema {
	kind := value.Type()
	switch reflect.New(kind).Interface().(type) {
	case *CEL:
		return schema{"type": "string", "format": "cel"}
	case *Quantity:
		return schema{"type": []string{"string", "number"}}
	case *json.Number:
		return schema{"type": "number"}
	case json.Unmarshaler, *any:
		return schema{}
	case encoding.TextUnmarshaler, *[]byte:
		return schema{"type": "string"}
	}
	switch {
	case value.CanInt():
		return schema{"type": "integer"}
	case value.CanUint():
		return schema{"type": "integer", "minimum": 0}
	case value.CanFloat():
		return schema{"type": "number"}
	}
	switch kind.Kind() {
	case reflect.String:
		return schema{"type": "string"}
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.Pointer:
		if !value.IsNil() {
			return schemaOf(value.Elem())
		}
		return schemaOf(reflect.Zero(kind.Elem()))
	case reflect.Slice, reflect.Array:
		return schema{"type": "array", "items": schemaOf(reflect.Zero(kind.Elem()))}
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": schemaOf(reflect.Zero(kind.Elem()))}
	case reflect.Struct:
		properties := schema{}
		required := addFields(value, properties, []string{})
		return schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
	}
	panic("a setting cannot be of type " + kind.String())
}

// addFields follows encoding/json's rules for names, and adds to the required ones.
func addFields(value reflect.Value, properties schema, required []string) []string {
	for index := range value.NumField() {
		field, preset := value.Type().Field(index), value.Field(index)
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" && preset.Kind() == reflect.Struct {
			required = addFields(preset, properties, required)
			continue
		}
		if name == "-" || !field.IsExported() {
			continue
		}
		if name == "" {
			name = field.Name
		}
		property := schemaOf(preset)
		maps.Copy(property, keywords(field))
		if !preset.IsZero() {
			property["default"] = preset.Interface()
		} else if !strings.Contains(options, "omit") && preset.Kind() != reflect.Pointer {
			required = append(required, name)
		}
		properties[name] = property
	}
	return required
}

// keywords reads the tags `description:"What it is for."` and `schema:"minimum=1 pattern=^a"`.
func keywords(field reflect.StructField) schema {
	found := schema{}
	if description, ok := field.Tag.Lookup("description"); ok {
		found["description"] = description
	}
	for pair := range strings.FieldsSeq(field.Tag.Get("schema")) {
		keyword, text, _ := strings.Cut(pair, "=")
		found[keyword] = text
		if json.Valid([]byte(text)) {
			found[keyword] = json.RawMessage(text)
		}
	}
	return found
}
