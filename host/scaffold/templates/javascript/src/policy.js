import { at, containers, DEBUG_CONTAINERS, definePolicy, deny, NEW_PODS } from "wasmit";

export default definePolicy({
  rules: [NEW_PODS, DEBUG_CONTAINERS],

  settingsSchema: {
    type: "object",
    properties: {
      user: {
        type: "integer",
        minimum: 1,
        description: "The user ID for containers that name none.",
      },
    },
    required: ["user"],
    additionalProperties: false,
  },

  mutate(settings) {
    for (const container of containers()) {
      at(container).mergeIfUnset({ securityContext: { runAsUser: settings.user } });
    }
  },

  validate() {
    const root = containers().find((container) => container.securityContext?.runAsUser === 0);
    if (root) {
      return deny(
        `container ${root.name} must not run as root`,
        at(root, "securityContext", "runAsUser"),
      );
    }
  },
});
