# Pods and containers get each part of this SELinux label that they leave unset.
apiVersion: wasmit.dev/v1alpha1
kind: WasmPolicy
metadata:
  name: selinux-options
spec:
  module: builtin:containers
  settings:
    defaults:
      securityContext:
        seLinuxOptions: &label
          user: system_u
          role: system_r
          type: container_t
          level: "s0:c1,c6"
    pod:
      defaults:
        securityContext:
          seLinuxOptions: *label
