appId: com.example.shop
env:
  EMAIL: ${EMAIL || "demo@example.com"}
  PASSWORD: ${PASSWORD || "demo1234"}
---
- launchApp:
    clearState: true
- tapOn:
    id: email
- inputText: ${EMAIL}
- tapOn:
    id: password
- inputText: ${PASSWORD}
- hideKeyboard
- tapOn: Log in
