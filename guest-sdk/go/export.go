package wasmit

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"

	_ "wasmit.dev/sdk/internal/bindings/exports/wit_exports" // the component's exports
	host "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_types"
	"wasmit.dev/sdk/internal/exports"
	"wasmit.dev/sdk/internal/snapshot"
	"wasmit.dev/sdk/internal/wit/types"
)

type answer = types.Result[host.Verdict, string]

// Export makes a policy this component's policy. Call it from an init function.
func Export[Settings any](policy Policy[Settings]) {
	exports.Describe = func(settings types.Option[string]) types.Result[string, string] {
		text, isGiven := settings.Get()
		text = strings.Clone(text)
		return guarded(func() (string, error) { return policy.describe(text, isGiven) })
	}
	exports.Mutate = func() answer { return policy.run(policy.Mutate) }
	exports.Validate = func() answer { return policy.run(policy.Validate) }

	// encoding/json studies each type when it first meets it. Now, that goes into the snapshot.
	var settings Settings
	_ = decode("{}", &settings)
	_, _ = json.Marshal([]any{settings, map[string]any{"": 0}, map[string]string{}, []string{}, "", true})
}

func (p *Policy[Settings]) describe(text string, isGiven bool) (string, error) {
	rules := p.Rules
	if isGiven {
		settings, err := p.settings(func(into any) error { return decode(text, into) })
		if err != nil {
			return "", err
		}
		if p.Check != nil {
			if err := p.Check(settings); err != nil {
				return "", err
			}
		}
		if p.RulesFor != nil {
			rules = p.RulesFor(settings)
		}
	}
	phases := []string{}
	if p.Mutate != nil {
		phases = append(phases, "mutate")
	}
	if p.Validate != nil {
		phases = append(phases, "validate")
	}
	description, err := json.Marshal(map[string]any{
		"name":           p.Name,
		"summary":        p.Summary,
		"phases":         phases,
		"rules":          append([]Rule{}, rules...),
		"settingsSchema": schemaOf(reflect.ValueOf(&p.Defaults).Elem()),
	})
	return string(description), err
}

func (p *Policy[Settings]) run(phase func(Settings) error) answer {
	return guarded(func() (host.Verdict, error) {
		settings, err := p.settings(root(host.MakeOriginSettings()).Get)
		if err == nil {
			err = phase(settings)
		}
		var denial *Denial
		if !errors.As(err, &denial) {
			return host.MakeVerdictAllow(), err
		}
		refused := host.Denial{Message: err.Error()}
		for _, field := range denial.Fields {
			refused.Fields = append(refused.Fields, field.host)
		}
		return host.MakeVerdictDeny(refused), nil
	})
}

// guarded does the work of an export, and turns its error or panic into a failure.
func guarded[T any](work func() (T, error)) (result types.Result[T, string]) {
	snapshot.Resume()
	defer func() {
		if cause := recover(); cause != nil {
			result = types.Err[T](fmt.Sprintf("panic: %v%s", cause, authorsLine()))
		}
	}()
	value, err := work()
	if err != nil {
		return types.Err[T](err.Error())
	}
	return types.Ok[T, string](value)
}

// authorsLine finds the innermost frame of the main module.
func authorsLine() string {
	build, ok := debug.ReadBuildInfo()
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for ok {
		var frame runtime.Frame
		frame, ok = frames.Next()
		if file, isOwn := strings.CutPrefix(frame.File, build.Main.Path+"/"); isOwn {
			return fmt.Sprintf(" at %s:%d", file, frame.Line)
		}
	}
	return ""
}
