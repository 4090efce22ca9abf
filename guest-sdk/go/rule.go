package wasmit

// Rule is a webhook rule. Only a policy's manifest can ask for wildcards, Secrets and RBAC objects.
type Rule struct {
	APIGroups   []string    `json:"apiGroups"`
	APIVersions []string    `json:"apiVersions"`
	Resources   []string    `json:"resources"`
	Operations  []Operation `json:"operations"`
}

// Operation is what a request does.
type Operation string

// The operations.
const (
	OperationCreate  Operation = "CREATE"
	OperationUpdate  Operation = "UPDATE"
	OperationDelete  Operation = "DELETE"
	OperationConnect Operation = "CONNECT"
)

var (
	// NewPods are pods as they are created: the one time that most of their spec can change.
	NewPods = NewRule("", "v1", "pods").On(OperationCreate)
	// DebugContainers are ephemeral containers as `kubectl debug` adds them.
	DebugContainers = NewRule("", "v1", "pods/ephemeralcontainers").On(OperationUpdate)
	// PodsAndWorkloads are pods and what makes them, created or updated, and debug containers.
	PodsAndWorkloads = []Rule{
		NewRule("", "v1", "pods", "podtemplates", "replicationcontrollers"),
		DebugContainers,
		NewRule("apps", "v1", "daemonsets", "deployments", "replicasets", "statefulsets"),
		NewRule("batch", "v1", "cronjobs", "jobs"),
	}
)

// NewRule matches CREATE and UPDATE of some resources. The core group is "".
func NewRule(group, version string, resources ...string) Rule {
	return Rule{[]string{group}, []string{version}, resources, []Operation{OperationCreate, OperationUpdate}}
}

// On matches the same resources, for other operations.
func (r Rule) On(operations ...Operation) Rule {
	r.Operations = operations
	return r
}
