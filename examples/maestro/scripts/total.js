const price = Number(maestro.copiedText.replace("$", ""));
output.total = "$" + (price * COUNT).toFixed(2);
