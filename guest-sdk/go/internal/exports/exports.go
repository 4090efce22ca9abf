// Package exports is what the generated bindings call. The SDK fills it in.
package exports

import (
	host "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_types"
	"wasmit.dev/sdk/internal/wit/types"
)

// The component's exports.
var (
	Describe = func(types.Option[string]) types.Result[string, string] {
		return types.Err[string]("the policy does not call wasmit.Export from an init function")
	}
	Mutate   func() types.Result[host.Verdict, string]
	Validate func() types.Result[host.Verdict, string]
)
