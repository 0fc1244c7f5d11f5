package slim

import (
	"fmt"
	"go/ast"
	"go/token"
)

// This file finds the syntax that could declare a client or set one up.

// findFieldRows passes over a struct with tags, which is data that some library reads by reflection.
func (o *outliner) findFieldRows(structure *ast.StructType, owner int) {
	for _, field := range structure.Fields.List {
		if field.Tag != nil {
			return
		}
	}
	for _, field := range structure.Fields.List {
		if holds := o.typeNamed(field.Type); len(field.Names) == 1 && o.isElsewhere(holds) {
			row := unit{Form: fieldRow, Name: field.Names[0].Name, Parent: owner, Type: holds}
			row.Owner = symbol{Package: o.packagePath, Name: o.Units[owner].Name}
			o.addRow(row, nil, field)
		}
	}
}

// isElsewhere reports whether a symbol is in a package that a build might do without.
func (o *outliner) isElsewhere(s symbol) bool {
	imported, known := o.dependencies[s.Package]
	return known && !imported.Standard && s.Package != o.packagePath && !isPluginLibrary(s)
}

// constructs reports whether the expression calls a function of another package.
func (o *outliner) constructs(expression ast.Expr) bool {
	call, isCall := expression.(*ast.CallExpr)
	if !isCall {
		return false
	}
	function, _ := o.symbolOf(call.Fun)
	return o.isElsewhere(function)
}

// filling is a place where a field is given a value: FIELD: VALUE in a literal, or x.FIELD = VALUE.
type filling struct {
	owner  symbol
	field  string
	value  ast.Expr
	syntax ast.Node
}

// findSetupRows looks among a function's own statements for each of
//
//	if c.F, err = pkg.New(); err != nil { ... }
//	c.F, err = pkg.New(); if err != nil { ... }; configure(c.F)
//	f, err := pkg.New(); if err != nil { ... }; configure(f); ... C{F: f}
//	C{F: pkg.New()}
func (o *outliner) findSetupRows(body *ast.BlockStmt, function int) {
	for i, statement := range body.List {
		for _, filled := range o.fillingsIn(statement) {
			row := unit{Form: setupRow, Parent: function, Owner: filled.owner, Name: filled.field}
			switch {
			case !o.constructs(filled.value):
				o.findSetupThroughVariable(body, filled, row)
			case filled.syntax == statement:
				o.addRow(row, statement, o.withFollowers(body.List[i:])...)
			default:
				o.addRow(row, statement, filled.syntax)
			}
		}
	}
}

func (o *outliner) fillingsIn(statement ast.Stmt) []filling {
	var values []ast.Expr
	switch s := statement.(type) {
	case *ast.IfStmt:
		if assignment, ok := s.Init.(*ast.AssignStmt); ok && checksError(s) {
			return o.fieldAssigned(assignment, statement)
		}
	case *ast.AssignStmt:
		if filled := o.fieldAssigned(s, statement); filled != nil {
			return filled
		}
		values = s.Rhs
	case *ast.ReturnStmt:
		values = s.Results
	}
	var fillings []filling
	for _, value := range values {
		literal, isLiteral := withoutAddress(value).(*ast.CompositeLit)
		if !isLiteral {
			continue
		}
		owner, _ := o.symbolOf(literal.Type)
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && o.isRead(owner) {
				if key, ok := pair.Key.(*ast.Ident); ok {
					fillings = append(fillings, filling{owner: owner, field: key.Name, value: pair.Value, syntax: pair})
				}
			}
		}
	}
	return fillings
}

func (o *outliner) fieldAssigned(assignment *ast.AssignStmt, statement ast.Stmt) []filling {
	target, isField := assignment.Lhs[0].(*ast.SelectorExpr)
	if !isField || assignment.Tok != token.ASSIGN || !givesOneValue(assignment) {
		return nil
	}
	holder := o.operandOf(target.X)
	if _, isVariable := target.X.(*ast.Ident); !isVariable || holder.Steps != "" || !o.isRead(holder.Root) {
		return nil
	}
	return []filling{{owner: holder.Root, field: target.Sel.Name, value: assignment.Rhs[0], syntax: statement}}
}

// givesOneValue allows for an error beside the value.
func givesOneValue(assignment *ast.AssignStmt) bool {
	targets := assignment.Lhs
	return len(assignment.Rhs) == 1 && (len(targets) == 1 || len(targets) == 2 && isName(targets[1], "err"))
}

func checksError(statement *ast.IfStmt) bool { return statement.Else == nil && isError(statement.Cond) }

func withoutAddress(expression ast.Expr) ast.Expr {
	if unary, ok := expression.(*ast.UnaryExpr); ok && unary.Op == token.AND {
		return unary.X
	}
	return expression
}

// findSetupThroughVariable takes a variable that is made, configured and put in the field, and has no other use.
func (o *outliner) findSetupThroughVariable(body *ast.BlockStmt, filled filling, row unit) {
	variable, isVariable := withoutAddress(filled.value).(*ast.Ident)
	if !isVariable {
		return
	}
	made, ok := o.declarationOf(variable).(*ast.AssignStmt)
	if !ok || !givesOneValue(made) || !isName(made.Lhs[0], variable.Name) || !o.constructs(made.Rhs[0]) {
		return
	}
	for i, statement := range body.List {
		if statement != made {
			continue
		}
		nodes := append(o.withFollowers(body.List[i:]), filled.syntax)
		if isUsedOutside(variable, nodes, body) {
			return
		}
		if len(made.Lhs) == 2 { // later statements may count on this one to declare err
			declares := fmt.Sprintf("%[1]s, err := 0, error(nil); _, _ = %[1]s, err; ", variable.Name)
			row.Patches = []patch{{At: o.offset(made.Pos()), Text: declares}}
		}
		o.addRow(row, made, nodes...)
	}
}

func isUsedOutside(variable *ast.Ident, nodes []ast.Node, body *ast.BlockStmt) bool {
	used := false
	ast.Inspect(body, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && name.Obj == variable.Obj && !within(name.Pos(), nodes) {
			used = true
		}
		return !used
	})
	return used
}

// withFollowers is the first statement, which makes a client, and those after it that check and configure it.
func (o *outliner) withFollowers(statements []ast.Stmt) []ast.Node {
	nodes := []ast.Node{statements[0]}
	made, isAssignment := statements[0].(*ast.AssignStmt)
	if !isAssignment {
		made = statements[0].(*ast.IfStmt).Init.(*ast.AssignStmt)
	}
	client := string(o.source(made.Lhs[0]))
	for i, statement := range statements[1:] {
		check, isIf := statement.(*ast.IfStmt)
		checks := i == 0 && isAssignment && len(made.Lhs) == 2 && isIf && check.Init == nil && checksError(check)
		if !checks && !o.configures(statement, client) {
			break
		}
		nodes = append(nodes, statement)
	}
	return nodes
}

// configures reports whether a statement passes a part of the client to a function, or assigns to one.
// Passing the whole client may be the way that other code comes by it.
func (o *outliner) configures(statement ast.Stmt, client string) bool {
	isPart := func(expression ast.Expr) bool {
		for selector, ok := withoutAddress(expression).(*ast.SelectorExpr); ok; {
			if string(o.source(selector.X)) == client {
				return true
			}
			selector, ok = selector.X.(*ast.SelectorExpr)
		}
		return false
	}
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return len(s.Lhs) == 1 && isPart(s.Lhs[0])
	case *ast.ExprStmt:
		call, isCall := s.X.(*ast.CallExpr)
		return isCall && len(call.Args) > 0 && isPart(call.Args[0])
	}
	return false
}
