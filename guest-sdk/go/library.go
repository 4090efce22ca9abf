package wasmit

import (
	"encoding/json"
	"strings"

	library "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_library"
	report "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_report"
)

// CEL is a setting that holds a CEL expression. The host checks and parses it when the policy loads.
type CEL string

// Evaluate puts the expression's value in what `into` points at. The expression sees object,
// oldObject, request, namespaceObject and the variables.
func (c CEL) Evaluate(variables map[string]any, into any) error {
	if variables == nil {
		variables = map[string]any{}
	}
	text, err := json.Marshal(variables)
	if err != nil {
		return err
	}
	result := library.Evaluate(string(c), string(text))
	if err := refusal(result); err != nil {
		return err
	}
	return decode(result.Ok(), into)
}

// Image is an image reference with the defaults of container runtimes filled in.
type Image struct {
	Registry, Repository string
	// Tag and Digest are empty if the reference has none.
	Tag, Digest string
}

// ParseImage parses a reference as container runtimes do: nginx is docker.io/library/nginx.
func ParseImage(reference string) (Image, bool) {
	image, ok := library.ParseImage(reference).Get()
	own := strings.Clone
	return Image{own(image.Registry), own(image.Repository), own(image.Tag.Some()), own(image.Digest.Some())}, ok
}

// Quantity is a Kubernetes quantity such as 250m or 1Gi, read from a string or a number.
type Quantity string

// Value gives the nearest float, if the text is a quantity.
func (q Quantity) Value() (float64, bool) { return library.QuantityValue(string(q)).Get() }

// Compare gives -1, 0 or 1, exactly, if both are quantities.
func (q Quantity) Compare(other Quantity) (int, bool) {
	order, ok := library.CompareQuantities(string(q), string(other)).Get()
	return int(order), ok
}

// UnmarshalJSON takes a number as well as a string.
func (q *Quantity) UnmarshalJSON(text []byte) error {
	var number json.Number
	if json.Unmarshal(text, &number) == nil {
		*q = Quantity(number)
		return nil
	}
	return json.Unmarshal(text, (*string)(q))
}

// Warn adds a warning that the client sees, whatever the verdict.
func Warn(message string) { report.Warn(message) }

// Log adds a line to the policy's log, as printing does.
func Log(message string) { report.Log(message) }
