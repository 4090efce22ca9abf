package wasmit

import (
	"strings"

	read "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_read"
	host "wasmit.dev/sdk/internal/bindings/imports/wasmit_policy_types"
	"wasmit.dev/sdk/internal/wit/types"
)

// Document is the object under review or its stored form: a [Path] that can also find its pod.
type Document struct{ Path }

// Container is one container of a pod: a [Path] that follows it when its index shifts.
type Container struct {
	Path
	Name string
	Type ContainerType
}

// ContainerType says which list a container is in.
type ContainerType uint8

// The types of container, in the order of the WIT.
const (
	Init ContainerType = iota
	Regular
	Ephemeral
)

// Object is the object under review, with every edit so far. It is unset on DELETE.
func Object() Document { return Document{root(host.MakeOriginObject())} }

// OldObject is the stored object. It is set on UPDATE and DELETE.
func OldObject() Document { return Document{root(host.MakeOriginOldObject())} }

// Request is the AdmissionRequest without its objects: operation, namespace, userInfo and so on.
func Request() Path { return root(host.MakeOriginRequest()) }

// Namespace is the request's Namespace. Reading it fails the run if the host was not given it.
func Namespace() Path { return root(host.MakeOriginNamespaceObject()) }

// PodTemplate finds the pod template (metadata and spec) of any workload. A Pod is its own.
func (d Document) PodTemplate() (Path, bool) { return optionalPlace(read.PodTemplate(d.host.Origin)) }

// PodSpec finds the spec of the pod template.
func (d Document) PodSpec() (Path, bool) { return optionalPlace(read.PodSpec(d.host.Origin)) }

// Containers lists every container of the pod: init, then regular, then ephemeral. It reads only
// which containers there are.
func (d Document) Containers() []Container {
	all := read.Containers(d.host.Origin)
	containers := make([]Container, len(all))
	for index, found := range all {
		containers[index] = Container{place(found.Place), strings.Clone(found.Name), ContainerType(found.ContainerType)}
	}
	return containers
}

// optionalPlace never gives the zero Path, which is the whole object: one who ignores the second
// result must not edit that.
func optionalPlace(found types.Option[uint32]) (Path, bool) {
	if number, ok := found.Get(); ok {
		return place(number), true
	}
	return Request().At("no such place"), false
}
