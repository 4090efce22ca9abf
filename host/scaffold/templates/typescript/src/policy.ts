import { at, containers, DEBUG_CONTAINERS, definePolicy, deny, NEW_PODS } from "wasmit";

export interface Settings {
  /**
   * The user ID for containers that name none.
   * @asType integer
   * @minimum 1
   */
  user: number;
}

export default definePolicy<Settings>({
  rules: [NEW_PODS, DEBUG_CONTAINERS],

  mutate({ user }) {
    for (const container of containers()) {
      at(container, "securityContext", "runAsUser").setIfUnset(user);
    }
  },

  validate() {
    for (const container of containers()) {
      if (container.securityContext?.runAsUser === 0) {
        const field = at(container, "securityContext", "runAsUser");
        return deny(`container ${container.name} must not run as root`, field);
      }
    }
  },
});
