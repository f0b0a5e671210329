interface:
  display_name: "Ralph Wiggum loop"
  short_description: "Work, validate and review until it is done"
  default_prompt: "Use $ralph-wiggum-codex to work on this until its acceptance criteria hold."
