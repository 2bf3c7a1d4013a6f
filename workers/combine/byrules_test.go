package combine

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/yoriai/yoriai/subjects"
	"github.com/yoriai/yoriai/workers"
)

func TestAFullJoinKeepsOrderAndUnitsAndCountsWhatIsUnmatched(t *testing.T) {
	result := joined(t, sales, stock)
	wantTable(t, result, "product:text,amount:integer:円,stock:integer:台", `["TV",300,4],["fan",100,7],["oven",50,null],["lamp",null,2]`)
	wantWarnings(t, result, `keys_unmatched: Keys of sales with no match in stock: 1 ("oven"). Keys of stock with no match in sales: 1 ("lamp").`)

	result, err := ask(t.Context(), workers.Env{}, subjects.Task{Language: "ja", Inputs: []subjects.Input{sales, input("在庫", "product,在庫数", `["TV",1]`)}})
	if err != nil {
		t.Fatal(err)
	}
	wantWarnings(t, result, "sales のキーのうち 在庫 にないものは2件(「fan」、「oven」)です。在庫 のキーのうち sales にないものは0件です。")
}

func TestThreeTablesJoinOnKeysThatTheFirstLacks(t *testing.T) {
	result := joined(t, sales, stock, input("plan", "Product,amount:integer:千円", `["rug",9],["lamp",8],["TV",1]`))
	wantTable(t, result, "product:text,amount (sales):integer:円,stock:integer:台,amount (plan):integer:千円",
		`["TV",300,4,1],["fan",100,7,null],["oven",50,null,null],["lamp",null,2,8],["rug",null,null,9]`)
	wantWarnings(t, result, "in stock: 1", "in plan: 2", "in plan: 1")
}

func TestAllTheSharedLabelsAreTheKey(t *testing.T) {
	plan := input("plan", "depot,product,target", `["west","TV",5],["west","fan",6],["east","TV",2]`)
	result := joined(t, depots, plan, input("returns", "product,depot,returned", `["fan","west",9]`))
	wantTable(t, result, "product:text,depot:text,stock:integer:台,target:integer,returned:integer",
		`["TV","east",1,2,null],["TV","west",3,5,null],["fan","east",7,null,null],["oven","east",0,null,null],["fan","west",null,6,9]`)
	wantWarnings(t, result, `in plan: 2 ("fan / east", "oven / east")`, "in returns: 4", "in returns: 2")

	twice := input("plan", "depot,product,target", `["west","TV",5],["west","TV",6]`)
	if result := joined(t, depots, twice); !strings.Contains(result.Text, `plan has several rows for one "product", "depot"`) {
		t.Errorf("%s: %s", result.Status, result.Text)
	}
}

func TestARoleCountsForMoreThanAName(t *testing.T) {
	// By their names, amount would be a figure and id a key.
	const columns = "month:text::time,amount:integer::label,id:integer::"
	result := joined(t, input("a", columns+"amount", `["2024-01",1,10]`), input("b", columns+"balance", `["2024-01",1,20]`))
	wantTable(t, result, "month:text,amount:integer,id (a):integer,id (b):integer", `["2024-01",1,10,20]`)
	wantRoles(t, result, subjects.RoleTime, subjects.RoleLabel, subjects.RoleAmount, subjects.RoleBalance)

	if result := joined(t, depots, input("b", "product,price:integer::amount", `["TV",90]`)); result.Status != subjects.ResultNeedsInput {
		t.Errorf("an amount was repeated: %v", result.Rows)
	}
}

func TestKeysMatchOnlyWhereThatIsExact(t *testing.T) {
	for name, c := range map[string]struct{ left, leftKeys, right, rightKeys, want string }{
		"number and text":  {"integer", `[7,1],[8,2]`, "text", `["7",3],["008",4],["8.0",5]`, `["7",1,3],["8",2,null],["008",null,4],["8.0",null,5]`},
		"decimal and text": {"decimal", `[70.0,1]`, "text", `["70",3],["7",4]`, `["70",1,3],["7",null,4]`},
		"whole decimals":   {"decimal", `[7.00,1]`, "integer", `[7,3]`, `[7.00,1,3]`},
		"past a float":     {"integer", `[9007199254740993,1]`, "float", `[9007199254740992,3]`, `[9007199254740993,1,null],[9007199254740992,null,3]`},
		"date and text":    {"date", `["2023-01-05",1]`, "text", `["2023-01-05",3],["2023-1-5",4]`, `["2023-01-05",1,3],["2023-1-5",null,4]`},
		"nulls":            {"text", `[null,1],[null,2]`, "text", `[null,3]`, `[null,1,null],[null,2,null],[null,null,3]`},
		"an empty table":   {"integer", `[7,1]`, "integer", ``, `[7,1,null]`},
	} {
		t.Run(name, func(t *testing.T) {
			wantTable(t, joined(t, input("a", "id:"+c.left+",x", c.leftKeys), input("b", "id:"+c.right+",y", c.rightKeys)), "", c.want)
		})
	}
}

func TestTextMakesAKeyOfWholeNumbersButNullsDoNot(t *testing.T) {
	wantTable(t, joined(t, input("a", "store,x", `[7,1]`), input("b", "store,x", `["7",null]`)), "store:text,x (a):integer,x (b):text", `["7",1,null]`)
}

func TestCellsComeThroughExactly(t *testing.T) {
	const row = `["k",12345678901234567890123456789012345678,-0.10000000000000000001,0.1,1e+300,true,"2023-01-05","2023-01-05T01:02:03.5",{"a":[1.10]},"it's\u0000\"x\""`
	result := joined(t,
		input("a", "id,i:integer,d:decimal,f:float,e:float,b:boolean,on:date,at:timestamp,j:json,s:text", row+"]"),
		input("b", "id,wide:integer,small:decimal,odd:date,fine:timestamp", `["k",`+strings.Repeat("9", 45)+`,15e-4,"2023-02-30","2023-01-05T01:02:03.123456789"]`))
	wantTable(t, result, "id:text,i:integer,d:decimal,f:float,e:float,b:boolean,on:date,at:timestamp,j:json,s:text,wide:text,small:decimal,odd:text,fine:text",
		row+`,"`+strings.Repeat("9", 45)+`",0.0015,"2023-02-30","2023-01-05T01:02:03.123456789"]`)
	if wantWarnings(t, result); !strings.Contains(result.Text, "Every key found a match") {
		t.Errorf("the text is %q", result.Text)
	}
}

func TestAnyNamesAreSafe(t *testing.T) {
	const odd = `x"); DROP TABLE t1; --`
	result := joined(t, input(odd, odd+",n,N,,position,rowid", `["b",1,2,3,9,9],["a",4,5,6,0,0]`), input(odd, "a\x00b,"+odd, `[7,"a"]`))
	wantTable(t, result, odd+":text,n:integer,N_2:integer,column:integer,position:integer,rowid:integer,a b:integer", `["b",1,2,3,9,9,null],["a",4,5,6,0,0,7]`)
}

func TestTheRulesDeclineWhatWouldBeAGuessOrMultiplyATotal(t *testing.T) {
	tags := input("tags", "product,tag", `["TV","a"],["TV","b"]`)
	for phrase, inputs := range map[string][]subjects.Input{
		`"depot", is not in every table`:                  {depots, depots, sales},
		`share only "amount", and a measure is no`:        {sales, input("b", "store,amount", `["x",300]`)},
		`share only "amount"`:                             {sales, input("b", "amount:text", `["300"]`)},
		`sales: "product", "amount"; b: "item"`:           {sales, input("b", "item", `["TV"]`)},
		`"product", is not in every table`:                {sales, stock, input("c", "item", `["TV"]`)},
		`every table exactly once`:                        {sales, input("b", "product,product", `["TV","fan"]`)},
		`there is only sales`:                             {sales},
		`"TV"), so a join would repeat the rows of sales`: {depots, sales},
		`repeat the rows of tags`:                         {tags, input("colours", "product,colour", `["TV","red"],["TV","grey"]`)},
	} {
		if result := joined(t, inputs...); result.Status != subjects.ResultNeedsInput || !strings.Contains(result.Text, phrase) || result.Rows != nil {
			t.Errorf("%s: %s, want %s", result.Status, result.Text, phrase)
		}
	}
}

func TestLookingUpAPriceForManyRowsMultipliesNothing(t *testing.T) {
	result := joined(t, depots, input("prices", "product,price", `["fan",20],["oven",30],["TV",90]`))
	wantTable(t, result, "", `["TV","east",1,90],["TV","west",3,90],["fan","east",7,20],["oven","east",0,30]`)
}

func TestATruncatedInputIsNamed(t *testing.T) {
	cut := stock
	cut.Table.Truncated = true
	wantWarnings(t, joined(t, sales, cut), "keys_unmatched", "truncated: stock was cut short at 3 rows, so no total over it is complete")
}

func TestInputsThatCannotBeLoadedFail(t *testing.T) {
	for phrase, inputs := range map[string][]subjects.Input{
		"1 to 8 tables":  slices.Repeat([]subjects.Input{sales}, 9),
		"is not a table": {sales, {Name: "words"}},
		"one cell for":   {sales, input("b", "product,x", `["TV"]`)},
	} {
		_, err := ask(t.Context(), workers.Env{}, subjects.Task{Inputs: inputs})
		if cause, ok := errors.AsType[*subjects.Error](err); !ok || cause.Retryable || !strings.Contains(cause.Message, phrase) {
			t.Errorf("got %v, want %s", err, phrase)
		}
	}
}
