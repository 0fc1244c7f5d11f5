package slim

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

// maxDepth ends a walk through definitions that lead to one another, as in code that does not compile.
const maxDepth = 32

// declarationOf is the syntax that declares a name inside a function, or nil for a name of the package or beyond.
// The parser's scopes are enough for that. They are wrong only about the keys of literals.
func (o *outliner) declarationOf(name *ast.Ident) ast.Node {
	if name.Obj == nil || o.file.Scope.Lookup(name.Name) == name.Obj {
		return nil
	}
	if declaration, ok := name.Obj.Decl.(ast.Node); ok {
		return declaration
	}
	return name
}

// importOf is the index of the import that an expression names.
func (o *outliner) importOf(expression ast.Expr) (int, bool) {
	name, ok := expression.(*ast.Ident)
	if !ok || name.Obj != nil {
		return 0, false
	}
	index, found := o.importByName[name.Name]
	return index, found
}

// symbolOf is the package-level name that an expression consists of, if it does.
func (o *outliner) symbolOf(expression ast.Expr) (symbol, bool) {
	switch e := expression.(type) {
	case *ast.Ident:
		if o.declarationOf(e) == nil {
			return symbol{Package: o.packagePath, Name: e.Name}, true
		}
	case *ast.SelectorExpr:
		if index, ok := o.importOf(e.X); ok {
			return symbol{Package: o.Imports[index].Path, Name: e.Sel.Name}, true
		}
	}
	return symbol{}, false
}

func (o *outliner) isRead(s symbol) bool { return o.dependencies[s.Package].IsRead }

// typeNamed is the named type at the bottom of a type expression.
func (o *outliner) typeNamed(expression ast.Expr) symbol {
	switch e := expression.(type) {
	case *ast.StarExpr:
		return o.typeNamed(e.X)
	case *ast.ParenExpr:
		return o.typeNamed(e.X)
	case *ast.IndexExpr:
		return o.instanceOf(e.X)
	case *ast.IndexListExpr:
		return o.instanceOf(e.X)
	case *ast.ArrayType:
		return o.typeNamed(e.Elt)
	case *ast.Ellipsis:
		return o.typeNamed(e.Elt)
	case *ast.MapType:
		return o.typeNamed(e.Value)
	case *ast.FuncType:
		if e.Results.NumFields() == 0 {
			return predeclared
		}
		return o.typeNamed(e.Results.List[0].Type)
	case *ast.InterfaceType:
		if e.Methods.NumFields() == 0 {
			return predeclared
		}
	case *ast.Ident:
		if e.Obj == nil && types.Universe.Lookup(e.Name) != nil {
			return predeclared
		}
	}
	named, _ := o.symbolOf(expression)
	return named
}

// instanceOf is a generic type. Another module's may hand back one of the provider's own, so it counts as unknown.
func (o *outliner) instanceOf(generic ast.Expr) symbol {
	if named := o.typeNamed(generic); o.isRead(named) {
		return named
	}
	return symbol{}
}

func (o *outliner) operandOf(expression ast.Expr) operand { return o.operandAt(expression, 0) }

func (o *outliner) operandAt(expression ast.Expr, depth int) operand {
	if depth++; depth > maxDepth {
		return operand{}
	}
	switch e := expression.(type) {
	case *ast.Ident:
		if declaration := o.declarationOf(e); declaration != nil {
			return o.localOperand(e.Name, declaration, depth)
		}
	case *ast.SelectorExpr:
		if _, isPackage := o.importOf(e.X); !isPackage {
			selected := o.operandAt(e.X, depth)
			if o.isRead(selected.Root) {
				selected.Steps += "." + e.Sel.Name
			}
			return selected
		}
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && len(e.Args) > 0 && o.typeNamed(name) == predeclared {
			if name.Name == "new" || name.Name == "make" || name.Name == "append" {
				return o.operandAt(e.Args[0], depth)
			}
		}
		return o.operandAt(e.Fun, depth)
	case *ast.StarExpr:
		return o.operandAt(e.X, depth)
	case *ast.UnaryExpr:
		return o.operandAt(e.X, depth)
	case *ast.ParenExpr:
		return o.operandAt(e.X, depth)
	case *ast.IndexExpr:
		return o.operandAt(e.X, depth)
	case *ast.SliceExpr:
		return o.operandAt(e.X, depth)
	case *ast.TypeAssertExpr:
		return operand{Root: o.typeNamed(e.Type)}
	case *ast.CompositeLit:
		return operand{Root: o.typeNamed(e.Type)}
	}
	return operand{Root: o.typeNamed(expression)}
}

func (o *outliner) localOperand(name string, declaration ast.Node, depth int) operand {
	switch d := declaration.(type) {
	case *ast.Field:
		return operand{Root: o.typeNamed(d.Type)}
	case *ast.ValueSpec:
		if d.Type != nil {
			return operand{Root: o.typeNamed(d.Type)}
		}
	case *ast.AssignStmt:
		if loop, ok := d.Rhs[0].(*ast.UnaryExpr); ok && loop.Op == token.RANGE { // as the parser records one
			if len(d.Lhs) == 2 && isName(d.Lhs[1], name) {
				return o.operandAt(loop.X, depth)
			}
			return operand{}
		}
	}
	if initial := initialValue(name, declaration); initial != nil {
		return o.operandAt(initial, depth)
	}
	return operand{}
}

// initialValue is what a local name is declared with, or the call whose first result it is.
func initialValue(name string, declaration ast.Node) ast.Expr {
	switch d := declaration.(type) {
	case *ast.AssignStmt:
		for i, target := range d.Lhs {
			if isName(target, name) && i < len(d.Rhs) {
				return d.Rhs[i]
			}
		}
	case *ast.ValueSpec:
		for i, target := range d.Names {
			if target.Name == name && i < len(d.Values) {
				return d.Values[i]
			}
		}
	}
	return nil
}

func isName(expression ast.Expr, name string) bool {
	identifier, ok := expression.(*ast.Ident)
	return ok && identifier.Name == name
}

// textOf reads a string expression.
func (o *outliner) textOf(expression ast.Expr) text {
	switch e := expression.(type) {
	case *ast.BasicLit:
		if literal, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING &&
			len(literal) <= longestName {
			return text{{Literal: literal}}
		}
	case *ast.ParenExpr:
		return o.textOf(e.X)
	case *ast.BinaryExpr:
		left, right := o.textOf(e.X), o.textOf(e.Y)
		if e.Op == token.ADD && left != nil && right != nil {
			return append(left, right...)
		}
	case *ast.CallExpr:
		if callee, _ := o.symbolOf(e.Fun); callee == (symbol{Package: "fmt", Name: "Sprintf"}) && len(e.Args) > 0 {
			return o.formatted(o.textOf(e.Args[0]), e.Args[1:])
		}
		if from := o.operandOf(e.Fun); len(e.Args) == 0 && o.isRead(from.Root) {
			return text{{From: from}}
		}
	case *ast.SelectorExpr:
		if e.Sel.Name == "ProviderTypeName" {
			return text{{Provider: true}}
		}
	}
	if named, ok := o.symbolOf(expression); ok && o.isRead(named) && o.typeNamed(expression) != predeclared {
		return text{{From: operand{Root: named}}}
	}
	return nil
}

// longestName keeps descriptions out of outlines.
const longestName = 160

func (o *outliner) formatted(format text, arguments []ast.Expr) text {
	if len(format) != 1 {
		return nil
	}
	pieces := strings.Split(strings.ReplaceAll(format[0].Literal, "%v", "%s"), "%s")
	if len(pieces) != len(arguments)+1 {
		return nil
	}
	joined := text{{Literal: pieces[0]}}
	for i, argument := range arguments {
		filled := o.textOf(argument)
		if filled == nil {
			return nil
		}
		joined = append(append(joined, filled...), part{Literal: pieces[i+1]})
	}
	return joined
}

// namesIn collects the strings that are passed to a function or given to a field, outside function literals and maps.
func (o *outliner) namesIn(root ast.Node) []text {
	var names []text
	collect := func(expressions ...ast.Expr) {
		for _, expression := range expressions {
			if name := o.textOf(expression); name != nil {
				names = append(names, name)
			}
		}
	}
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CompositeLit:
			_, isMap := n.Type.(*ast.MapType)
			_, isSlice := n.Type.(*ast.ArrayType)
			if isMap || isSlice {
				return false
			}
			collect(n.Elts...)
		case *ast.KeyValueExpr:
			collect(n.Value)
		case *ast.CallExpr:
			collect(n.Args...)
		case *ast.AssignStmt:
			collect(n.Rhs...)
		}
		return true
	})
	return names
}
