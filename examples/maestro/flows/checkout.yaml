appId: com.example.shop
name: Buy two kettles
onFlowStart:
  - runFlow: ../subflows/sign_in.yaml
---
- tapOn: Products
- scrollUntilVisible:
    element: Slate kettle
- tapOn: Slate kettle
- copyTextFrom:
    id: product_price
- runScript:
    file: ../scripts/total.js
    env:
      COUNT: 2
- repeat:
    times: 2
    commands:
      - tapOn: Add to cart
- tapOn: Cart
- assertVisible: "Total: ${output.total}"
- tapOn: Pay
- tapOn: Confirm
- assertVisible: Paid ${output.total}
- takeScreenshot: receipt
