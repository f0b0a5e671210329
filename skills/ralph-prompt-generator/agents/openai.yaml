interface:
  display_name: "Ralph prompt generator"
  short_description: "From a rough idea to a checkable objective"
  default_prompt: "Use $ralph-prompt-generator to turn this idea into a prompt for a Ralph loop."
