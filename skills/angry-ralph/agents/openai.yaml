interface:
  display_name: "Angry Ralph"
  short_description: "From a spec to reviewed, tested commits"
  default_prompt: "Use $angry-ralph to build spec.md."
