# This folder knows nothing of HAR: docs/reference/network.md records it, and replays it with no server.
appId: com.example.shop
name: An order is placed
---
- openLink: ${START}
- tapOn: Refresh
- assertVisible: "Orders so far: 0"
- tapOn: Order a mug
- assertVisible: Order 1001 placed
