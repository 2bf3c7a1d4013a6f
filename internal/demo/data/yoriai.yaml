# The demo: an appliance maker that does not exist. Every figure and manual here is invented.
agents:
  sales_2022:
    kind: files
    path: sales_2022.csv
    description: 架空の家電メーカーの2022年の売上 (invented daily sales of 2022)
    columns: &money
      売上金額: {unit: 円}
    metrics: &actuals
      actual_sales: {sql: SUM(売上金額), label: 売上実績, target: budget, synonyms: [実績, actuals]}
    synonyms: &products
      エアコン: [air conditioner, aircon, クーラー]
      冷蔵庫: [refrigerator, fridge]
      洗濯機: [washing machine, washer]
      売上金額: [sales]
      在庫数: [stock]
      拠点: [site]
      製品: [product]
      型番: [model, 機種, モデル]
  sales_2023:
    kind: files
    path: sales_2023.csv
    description: 架空の家電メーカーの2023年の売上 (invented daily sales of 2023)
    columns: *money
    metrics: *actuals
    synonyms: *products
  budget:
    kind: files
    path: budget.csv
    description: 架空の家電メーカーの拠点別の月次予算 (invented monthly budget by site)
    columns:
      予算: {unit: 千円}
    metrics:
      budget: {sql: SUM(予算), synonyms: [予算]}
  stock:
    kind: files
    path: stock.csv
    description: 架空の家電メーカーの拠点別・製品別の在庫 (invented stock by site and product)
    columns:
      在庫数: {unit: 台}
    synonyms: *products
  manuals:
    kind: documents
    path: manuals
    description: 架空の製品の取扱説明書 (invented product manuals)
metrics:
  attainment: {formula: actual_sales / budget, unit: "%", label: 予算達成率, synonyms: [達成率, budget attainment]}
