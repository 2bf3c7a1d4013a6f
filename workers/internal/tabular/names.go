package tabular

import (
	"regexp"
	"strings"

	"github.com/yoriai/yoriai/internal/lang"
	"github.com/yoriai/yoriai/subjects"
)

// anyOf matches what any of the patterns does.
func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// words match anywhere in a spoken name, and endings at the end of it or of one row of its heading.
func words(list string) string   { return `(?:^| )(?:` + list + `)(?: |$)` }
func endings(list string) string { return `(?:` + list + `)(?: |$)` }

// What a number means is guessed from how its column's name is formed.
var (
	labelName = regexp.MustCompile(`(?:^| )(?:id|code|cd|kbn|no|key|zip|zipcode|phone|isbn|flag|flg|month|quarter|week|day|date|year|fy)$|^(?:` + europeanYear + `|` + europeanMonth + `|quartal|trimestre)$|^\w+ number$|^(?:is|has) ` +
		`|(?:[^a-z]id|コード|番号|フラグ|区分|階層)$|^(?:和暦|年|年次|年度|月|日|週|四半期|日付|年月|年月日)$`)

	// A ratioName has no total at all.
	ratioName = anyOf(
		words(`rates?|ratio|percent|percentage|pct|avg|average|mean|median|percentile|stddev|stdev|index|per|unit (?:price|cost)|coefficient|proportion|probability`),
		words(`temp|temperature|humidity|density|pressure|lat|latitude|lon|lng|longitude|yield|expectancy|utili[sz]ation|occupancy|efficiency|productivity|satisfaction`),
		words(`yoy|mom|qoq|cagr|ro[aei]|roas|ctr|cvr|cp[acim]|arpp?u|arpa|aov|asp|adr|revpar|ltv|nps|csat|bmi|eps|p(?:50|9\d)`),
		endings(`率|比|割合|指数|係数|性向|気温|水温|室温|体温|気圧|血圧|風速|利回り?|金利|歩留ま?り?|シェア|レート|パーセント|中央値|最頻値|偏差値?|寿命|生産性|燃費|相場|時給|[始終高安]値|[株地物]価`),
		endings(`(?:温|湿|密|緯|経|濃|精|糖|満足|達成|進捗|理解|認知|充足|依存|混雑)度`),
		`平均|単価|あたり|当た?り|[人件日台店戸坪㎡]当(?: |$)|[1一]人当|[千万]対|^毎[時分秒]`,
		// "Quote" alone is English for a price that was offered.
		endings(`\pLquote|anteil|dichte|\pLindex`), `durchschnitt`, words(`taux|moyenne|pourcentage|prozent|pro kopf|je einwohner|par habitant`))
	// A levelName has a total only if one is asked for outright.
	levelName = anyOf(
		words(`age|price|share|score|rating|rank|ranking|grade|level|height|weight|speed|min|max|minimum|maximum|margin|mpg|horsepower|cylinders?`),
		`(?:価格|値段|定価|年齢|身長|体重|順位|速度|点数|得点|評価|スコア)$|最高|最低|^最[大小]`, personalEndings)
	// A personalName is one person's or one thing's figure, so in a row that stands for many it is their average.
	personalName = regexp.MustCompile(personalEndings)
	peopleName   = regexp.MustCompile(`(?:[人員者]数|人員|人口)$|(?:^| )(?:head ?count|employees|staff|people|population)$`)
	// ratioUnit is a percentage, a multiple, or so much for each of something.
	ratioUnit = regexp.MustCompile(`^(?:[%‰倍割]|°[cf]|pp|ppm|bps?)$|^[^/\d]*[^/\d ] ?/ ?(?:\d*[千万]?(?:` + divisors + `))$|あたり|当た?り|[千万]対|\bper\b|平均|\b(?:avg|average|mean)\b`)
	// quotientName is written with a slash, as 売上/人 is.
	quotientName = regexp.MustCompile(`[^/]/ ?(?:` + divisors + `)$`)
	indexName    = regexp.MustCompile(`\d年? ?= ?100\b`)

	// A runningName is a balance whatever it counts.
	runningName = anyOf(`累計|累積|通算|繰越|^未[払収]|kumuliert|cumulé`, words(`cumulative|cumul|cum|accumulated|[ymq]td|to date|running total`))
	// A momentName says when a figure stood so.
	momentName = anyOf(
		`現在|時点|(?:[年月期]|年度)[末初首](?:$| |の|[^手賞配調試])`,
		words(`as of|stichtag|end of|eo[pmqy]|ending|closing|opening|beginning|on ?hand|on order|in transit|outstanding|remaining`))
	balanceName = anyOf(
		words(`stock|inventory|balance|bal|population|head ?count|ftes?|subscribers|followers|backlog|assets|liabilities|debt|equity|receivables?|payables?|aum|mrr|[dwm]au|market cap|enrol?lment`),
		`^(?:active|open|current|pending|unpaid|unresolved|installed|enrolled) `,
		`在庫|残高|人口|世帯数|会員数|従業員数|社員数|在[籍職院留学校園所]|入院者数|重症者数|保有|待機|仕掛|滞留|^有効.*数|^未[済納決]|^未(?:処理|回収|消化|完了|解決|対応)|貯水量`,
		endings(`残[数量額金]?|残[件日台個]数|有高|資産額?|負債額?|[売買]掛金|借入金|貸[付出]金|[預貯基]金|資本金|時価総額|評価額|簿価|帳簿価額|積雪深?|水位|[定現要]員数?|フォロワー数?`),
		// People and things that are counted as they stand on a day.
		endings(`(?:[職教隊団部局署党所]員|児童|生徒|学生|園児|医師|住民|組合員|従業者|就業者|雇用者|労働者|失業者|被保険者|加入者|受給者|認定者|入[居所]者|病床|事業所|店舗|拠点|学校|学級|施設|蔵書|飼養頭)数`),
		`^(?:[正総]|有料|無料)?(?:会員|社員|従業員|職員|世帯)$|(?:契約|登録|購読)者数$`,
		`(?:^| )(?:arr|employees|staff|workforce|members|inhabitants|residents|households|unemployed|employed|employment|beds|effectifs?|habitants|chômeurs|salariés)(?: count)?$`,
		`(?:^| )(?:employee|member|subscriber|follower) count$`,
		`(?:einwohner(?:zahl)?|bevölkerung|bestand|saldo|beschäftigte|arbeitslose|erwerbstätige|mitarbeiter)(?: insgesamt)?$`)
	// A flowEnding makes a flow of a name in which a balance only qualifies it: 待機時間, inventory purchases.
	flowEnding = regexp.MustCompile(`(?:[^残]時間|回数|売上高?|仕入高?|(?:処分|廃棄|除却|売却|取得|購入|償却|償還|積立|取崩し?|繰入|調整|移動|異動|補充|引出し?|預入)[数量額高]?)$` +
		`| (?:minutes|hours|gained|lost|joined|left|received|purchases|(?:re)?payments?|sales|revenue|profit|income|spend|expenses?|raised|issuance|repaid|` +
		`write ?(?:offs?|downs?)|adjustments?|transfers?|movements?|disposals?|additions?|withdrawals?|hired|trained)$`)
	// openingFlow is not of the moment that its first word suggests.
	openingFlow = regexp.MustCompile(`^(?:opening|closing) (?:hours|days|deals)$`)
	// changeName is what flows into or out of a balance.
	changeName = regexp.MustCompile(`(?:増減|増加|減少|純増)[数額]?$|(?:費用?|料|利息|損|益|手当|回収額?|返済額?)$| (?:change|growth|added|in|out|costs?|fees?|sold|issued)$|^(?:新規|新設|新入|延べ|増加|減少|転入|転出|採用|退職|入会|退会|入学|卒業|廃止|閉鎖)|^(?:new|hired|lost|neue) `)

	// A flowName tells of what happens over a stretch of time.
	flowName = anyOf(
		`売上|販売|[受発]注|注文|仕入|[入出][荷庫金]|生産|製造|出来高|輸[出入]|収[入益]|支[出払給]|歳[入出]|[利損]益|粗利|原価|費|[^資飼]料(?:金|$)|賃|給[与料]|賞与|手当|税|予算|実績|目標|請求|決済|取引|返品|廃棄|配当`,
		`来[場店客館訪園院]|入[場館園]|訪問|客数|乗[車客降]|宿泊|利用|使用|消費|排出|発[生電行送]|受[付診講]|申[込請]|問い?合|相談|応募|参加|成約|解約|出生|死[亡者]|婚|感染|陽性|検査|接種|事故|降[水雪]|雨量|日照|時間|工数|回数|閲覧|再生|アクセス|クリック`,
		`償却|広告|宣伝|光熱|外注|寄[付附]|補助金|交付|給付|徴収|[還納]付|付与|出動|搬[送入出]|収集|処[理分]|貸出[冊件点者人]|[給配送取]水量|供給|[輸配運]送|走行|収穫|漁獲|水揚|着工|届出|発売|開催|購[入買]|売却`,
		words(`ebit(?:da)?|[co]a?pex|cogs|depreciation|amorti[sz]ation|utilities|electricity|[kmg]wh|freight|postage|advertising|marketing|travel|commissions?|bonus(?:es)?|overtime|donations?|dividends?|receipts|invoiced|billed|deliveries|admissions|arrivals|accidents|incidents|complaints`),
		words(`sales?|sold|revenues?|turnover|income|profit|earnings|costs?|expenses?|spend(?:ing)?|budget|actuals?|target|fees?|tax|rent|salary|wages?|pay(?:ments?|roll)?|paid|refunds?|returns|discount|gdp`),
		words(`orders?|purchases?|transactions?|bookings?|ship(?:ped|ments?)|exports?|imports?|produc(?:ed|tion)|output|usage|consumption|emissions?|rain(?:fall)?|precipitation|hours|minutes|duration`),
		words(`visit(?:s|ors?)?|guests|passengers|attendance|(?:page)?views|clicks|impressions|sessions|downloads|signups|requests|calls|tickets|errors|cases|deaths|births|new|daily|weekly|monthly`),
		`umsatz|kosten|absatz|ausgaben|einnahmen|erlös|ertrag|aufwand|gewinn|verbrauch|stunden|ventes|chiffre d|dépenses|recettes|achats|coûts?`,
		`(?:入社|退[社職]|離職)[者数人]|休[暇業]|欠勤|遅刻|残業|苦情|クレーム|不良|返金|値引|割引|キャンセル|獲得|[入出]庫|新規|商談|[架受入]電`,
		words(`return(?:ed)?|refunded|cancell?(?:ed|ations)|hires|leavers|resignations|terminations|defects|scrap|leads|conversions|registrations|subtotal|line total|(?:net|gross|total) (?:amount|amt)|amt|charges?|shipping|received|delivered|ordered|purchased|consumed`),
		words(`miete|ventas|gastos|ingresos|vendite|ricavi|costi|fatturato|omzet`))
	// A vagueName says only that the figure is money or a count, of what its table is about.
	vagueName = regexp.MustCompile(`^(?:合計|総)?(?:値|数値|[金総]額|額|数量?|[件個台人総]数|計|合計)$|^(?:total )?(?:value|obs value|amount|total|quantity|qty|units|count|n|number)$|^(?:betrag|menge|anzahl|summe|montant|quantité|importe|cantidad)$`)
	// openName is vague, and is as often a balance as not.
	openName = regexp.MustCompile(`人数|値|value`)

	snapshotDateName = anyOf(words(`as ?of|snapshot|stichtag|(?:month|quarter|year) end|(?:balance|inventory|stock|valuation|count) date`), `現在|時点|棚卸|残高日|在庫日|^[年月期]末日?$|^年度末$`)
	// baseDateName dates a balance more often than a flow.
	baseDateName = regexp.MustCompile(`基準(?:日|年月日?|月)|reference date`)
	// everyMoment is a title's 各年4月1日現在. A single date may only be that of the printing.
	everyMoment    = anyOf(`[各毎][年月期].{0,10}(?:現在|時点)|各(?:年度?|月|期)末|(?:^|[^\d ])(?:年度?|月|期)末 ?(?:現在|時点)`, words(`snapshots?|as (?:of|at) (?:\w+ ){1,4}(?:each|every)|(?:at|as of) (?:the )?(?:end of (?:the |each )?(?:month|quarter|year|period)|(?:month|quarter|year) end)`))
	oneMoment      = anyOf(`現在|時点`, words(`as of|as at|stichtag`))
	averagedBefore = regexp.MustCompile(`(?:平均|あたり|当た?り|average|mean|median)の? ?$`)
	averagedAfter  = regexp.MustCompile(`^(?:の平均| per (?:capita|person|head|employee|household))`)
	// titleTail is what follows the subject of a title.
	titleTail = regexp.MustCompile(`(?:の?(?:推移|状況|一覧|データ|調べ?|表)| ?(?:令和|平成)?\d+(?:年度?|月)?| (?:by|per) .*| (?:data|history|report|table|levels?|daily|monthly))+$`)
)

const personalEndings = `(?:年収|月収|年俸|初任給|日給|[続験齢籍職過築]年数|築年)$|(?:^| )(?:tenure|seniority|years of (?:service|experience))$`

const divisors = `人|名|件|台|個|戸|世帯|店舗?|回|坪|[時分秒日週月年]|時間|k?m[23]?|ha|a|kg|[tlhs]|kwh|hr|hour|day|week|month|year|unit|person|head|capita|user|order|employee|customer`

// roleByName is what a figure's name and unit say that it is.
func roleByName(column *subjects.ColumnCard) (role subjects.Role, ratio bool) {
	bracket := lang.Fold(lang.Bracket(column.Name) + lang.Bracket(logicalName(column)))
	stocked := lang.Spoken(column.Name) == "stock level" || lang.Spoken(column.Name) == "reorder level" || lang.Spoken(column.Name) == "inventory level"
	switch {
	case isRatioUnit(column.Unit), isRatioUnit(bracket), named(column, ratioName),
		indexName.MatchString(lang.Normalize(column.Name)), isQuotient(column):
		return subjects.RoleRate, true
	case named(column, levelName) && !stocked:
		return subjects.RoleRate, false
	case named(column, runningName), runningName.MatchString(bracket),
		!named(column, changeName) && !named(column, openingFlow) && (named(column, momentName) || momentName.MatchString(bracket) || named(column, balanceName) && !named(column, flowEnding)):
		return subjects.RoleBalance, false
	default:
		return subjects.RoleAmount, false
	}
}

func isRatioUnit(unit string) bool { return ratioUnit.MatchString(lang.Fold(unit)) }

func isFlow(column *subjects.ColumnCard) bool {
	return (named(column, flowName) || named(column, changeName)) && !mentions(column, thresholdName)
}

// isNamedAsFigure reports whether a name says that its column counts or measures something.
func isNamedAsFigure(column *subjects.ColumnCard) bool {
	role, _ := roleByName(column)
	return role != subjects.RoleAmount || isFlow(column) || named(column, quantityName) || named(column, moneyName) || named(column, vagueName)
}
