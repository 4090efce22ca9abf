// Package wasmit is for writing wasmit admission policies in Go.
//
// A policy is a main package that calls [Export] from an init function. The host holds the object
// under review, and a [Path] reads and edits it in place.
package wasmit

// Policy is what an author defines. The JSON Schema of its settings comes from the struct Settings.
//
// Every run starts in a fresh instance. Mutate and Validate return nil to allow and [Deny] to deny.
// Any other error, or a panic, is a failure, which the policy's failurePolicy settles.
type Policy[Settings any] struct {
	// Name and Summary are for people.
	Name, Summary string
	// Rules say what it matches by default. If there are none, a policy's manifest has to say.
	Rules []Rule
	// RulesFor gives them instead, where the settings make a difference.
	RulesFor func(Settings) []Rule
	// Defaults has the values of the optional settings that a manifest leaves out.
	Defaults Settings
	// Check refuses settings for reasons that a schema cannot express, when the policy loads.
	Check func(Settings) error
	// Mutate edits the object. It may run again on its own output, and must then change nothing.
	Mutate func(Settings) error
	// Validate judges the object as it will be stored.
	Validate func(Settings) error
}

// Denial refuses a request. A run that denies leaves no edit.
type Denial struct {
	// Message says what is wrong and how to mend it. The host adds the policy's name.
	Message string
	// Fields are those at fault.
	Fields []Path
}

// Deny makes a [Denial].
func Deny(message string, fields ...Path) error { return &Denial{message, fields} }

func (d *Denial) Error() string { return d.Message }
