# An Argent flow for TodoMVC (npm's todomvc, examples/vanillajs). It leaves the list empty.
#   mauto run examples/todomvc.yaml --device chromium --viewport 800x657 --url URL
executionPrerequisite: TodoMVC shows an empty list.
steps:
  - echo: Add two chores
  - type: { into: new-todo, text: Water the plants }
  - type: { into: new-todo, text: Post the letter }
  - assert: { text: { in: todo-count, matches: '\b2\b' } }

  - echo: Finish the second, whose checkbox is the first one after the first chore
  - tap: { role: input, next: { text: Water the plants } }
  - await: { text: { in: todo-count, matches: '\b1\b' } }
  - tap: { text: Active, role: a }
  - await: { hidden: Post the letter }
  - assert: { visible: { text: Water the plants, within: todo-list } }

  - echo: Finish the other and clear both
  - tap: { text: All, within: filters }
  - await: { visible: Post the letter }
  - tap: toggle-all
  - tap: clear-completed
  - assert: { hidden: todo-count }
