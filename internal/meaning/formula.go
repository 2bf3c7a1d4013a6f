package meaning

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"

	"github.com/shopspring/decimal"
)

// Formula is arithmetic over metrics: a Metric, a Number, or an Operator between two formulas.
type Formula struct {
	Metric string
	Number decimal.Decimal
	// Operator is one of + - * /.
	Operator    string
	Left, Right *Formula
}

const maxFormulaBytes = 1000

// ParseFormula reads names of metrics, numbers, + - * / and brackets.
func ParseFormula(text string) (*Formula, error) {
	if len(text) > maxFormulaBytes {
		return nil, fmt.Errorf("it is over %d bytes; give a part of it a name of its own", maxFormulaBytes)
	}
	// Go writes arithmetic as everyone does, and takes names in any script.
	expression, err := parser.ParseExpr(text)
	if err != nil {
		return nil, errNotArithmetic
	}
	formula, err := formulaOf(expression)
	if err == nil && len(formula.Metrics()) == 0 {
		return nil, errors.New("it names no metric")
	}
	return formula, err
}

var errNotArithmetic = errors.New("write names of metrics, numbers, + - * / and brackets, as in (revenue - cost) / revenue")

func formulaOf(expression ast.Expr) (*Formula, error) {
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return formulaOf(e.X)
	case *ast.Ident:
		return &Formula{Metric: e.Name}, nil
	case *ast.BasicLit:
		if number, err := decimal.NewFromString(e.Value); err == nil && max(number.Exponent(), -number.Exponent()) < 40 {
			return &Formula{Number: number}, nil
		}
	case *ast.UnaryExpr:
		if operand, err := formulaOf(e.X); e.Op == token.SUB {
			return &Formula{Operator: "*", Left: operand, Right: &Formula{Number: decimal.NewFromInt(-1)}}, err
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD || e.Op == token.SUB || e.Op == token.MUL || e.Op == token.QUO {
			left, leftErr := formulaOf(e.X)
			right, rightErr := formulaOf(e.Y)
			if leftErr == nil && rightErr == nil {
				return &Formula{Operator: e.Op.String(), Left: left, Right: right}, nil
			}
		}
	}
	return nil, errNotArithmetic
}

// Metrics returns the names that a formula has, in order.
func (f *Formula) Metrics() []string {
	switch {
	case f.Operator != "":
		return append(f.Left.Metrics(), f.Right.Metrics()...)
	case f.Metric != "":
		return []string{f.Metric}
	default:
		return nil
	}
}
