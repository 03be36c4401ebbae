appId: com.example.shop
name: Sign in
tags: [smoke]
---
- runFlow: ../subflows/sign_in.yaml
- assertVisible: Welcome, .*
- assertNotVisible: Wrong email or password
