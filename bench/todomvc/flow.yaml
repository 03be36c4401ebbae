url: ${SITE}
---
- launchApp:
    clearState: true
- tapOn:
    id: new-todo
- inputText: Water the plants
- pressKey: Enter
- inputText: Post the letter
- pressKey: Enter
- assertVisible: Water the plants
- assertVisible: Post the letter
- tapOn:
    id: toggle-all
- tapOn: Active
- assertNotVisible: Water the plants
- tapOn: Completed
- assertVisible: Post the letter
- tapOn:
    id: clear-completed
- assertNotVisible: Post the letter
- assertVisible: todos
