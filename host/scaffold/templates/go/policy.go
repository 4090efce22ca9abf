package main

import (
	"fmt"

	wasmit "wasmit.dev/sdk"
)

type Settings struct {
	User int64 `json:"user" description:"The user ID for containers that name none." schema:"minimum=1"`
}

func init() {
	wasmit.Export(wasmit.Policy[Settings]{
		Name:     "policy-name",
		Summary:  "Gives every container a user ID, and refuses root",
		Rules:    []wasmit.Rule{wasmit.NewPods, wasmit.DebugContainers},
		Mutate:   mutate,
		Validate: validate,
	})
}

func mutate(settings Settings) error {
	for _, container := range wasmit.Object().Containers() {
		if err := container.At("securityContext", "runAsUser").SetIfUnset(settings.User); err != nil {
			return err
		}
	}
	return nil
}

func validate(Settings) error {
	for _, container := range wasmit.Object().Containers() {
		field := container.At("securityContext", "runAsUser")
		if user, ok := field.Integer(); ok && user == 0 {
			return wasmit.Deny(fmt.Sprintf("container %s must not run as root", container.Name), field)
		}
	}
	return nil
}

// Go wants one, and never calls it.
func main() {}
