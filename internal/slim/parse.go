package slim

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// outliner makes one file's outline.
type outliner struct {
	outline
	file         *ast.File
	lines        *token.File
	content      []byte
	packagePath  string
	dependencies map[string]dependency
	importByName map[string]int

	rows      map[ast.Node]int // the unit that each row's syntax belongs to
	current   int              // the unit that is being walked
	statement ast.Stmt         // the innermost one that another can be put before
	seen      seen
}

func outlineFile(path string, content []byte, packagePath string, dependencies map[string]dependency) (outline, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, content, 0)
	if err != nil {
		return outline{}, err
	}
	o := &outliner{
		file:         file,
		lines:        files.File(file.Pos()),
		content:      content,
		packagePath:  packagePath,
		dependencies: dependencies,
		importByName: map[string]int{},
		rows:         map[ast.Node]int{},
		seen:         newSeen(),
	}
	o.Opaque = bytes.Contains(content, []byte("\n//go:linkname "))
	previous := file.Name.End()
	for _, declaration := range file.Decls {
		// From the end of the one before, so that directives such as go:embed go with it.
		whole := span{Start: o.offset(previous), End: o.offset(declaration.End())}
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			o.addFunction(d, whole)
		case *ast.GenDecl:
			o.addGroup(d, whole)
		}
		previous = declaration.End()
	}
	return o.outline, nil
}

func (o *outliner) offset(pos token.Pos) int { return o.lines.Offset(pos) }

func (o *outliner) spanOf(node ast.Node) span {
	return span{Start: o.offset(node.Pos()), End: o.offset(node.End())}
}

func (o *outliner) add(u unit, at ast.Node) int {
	u.Line = o.lines.PositionFor(at.Pos(), false).Line
	o.Units = append(o.Units, u)
	return len(o.Units) - 1
}

func (o *outliner) addGroup(group *ast.GenDecl, whole span) {
	if group.Tok == token.CONST {
		constants := unit{Form: constDecl, Spans: []span{whole}}
		for _, spec := range group.Specs {
			constants.Values = append(constants.Values, o.valuesOf(spec.(*ast.ValueSpec))...)
		}
		o.walk(group, o.add(constants, group))
		return
	}
	previous := group.Lparen + 1
	for _, spec := range group.Specs {
		if group.Lparen.IsValid() {
			whole = span{Start: o.offset(previous), End: o.offset(spec.End())}
		}
		switch s := spec.(type) {
		case *ast.ImportSpec:
			o.addImport(s, whole)
		case *ast.TypeSpec:
			o.addType(s, whole)
		case *ast.ValueSpec:
			o.addVariable(s, whole)
		}
		previous = spec.End()
	}
}

func (o *outliner) addImport(spec *ast.ImportSpec, whole span) {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	name := o.dependencies[path].Name
	if spec.Name != nil {
		name = spec.Name.Name
	}
	o.Opaque = o.Opaque || name == "." || name == ""
	o.importByName[name] = len(o.Imports)
	o.Imports = append(o.Imports, importLine{Path: path, Name: name, Spec: o.spanOf(spec), Whole: whole})
}

func (o *outliner) valuesOf(spec *ast.ValueSpec) []value {
	values := make([]value, len(spec.Names))
	for i, name := range spec.Names {
		values[i].Name = name.Name
		if len(spec.Values) == len(spec.Names) {
			values[i].Text = o.textOf(spec.Values[i])
		}
	}
	return values
}

func (o *outliner) addVariable(spec *ast.ValueSpec, whole span) {
	u := unit{Form: varDecl, Name: spec.Names[0].Name, Spans: []span{whole}, Values: o.valuesOf(spec)}
	u.Acts = slices.ContainsFunc(spec.Values, o.mayAct)
	if spec.Type != nil {
		u.Type = o.typeNamed(spec.Type)
	}
	if len(spec.Names) == 1 && len(spec.Values) == 1 {
		initial := spec.Values[0]
		u.Names = o.namesIn(initial)
		if call, isCall := initial.(*ast.CallExpr); isCall {
			u.Callee = o.operandOf(call.Fun)
		}
		if made := o.operandOf(initial); spec.Type == nil && made.Steps == "" {
			u.Type = made.Root
		}
	}
	o.walk(spec, o.add(u, spec))
}

// harmless are the standard packages whose functions only compute a value.
var harmless = []string{
	"bytes", "errors", "fmt", "maps", "math", "reflect", "regexp", "slices", "strconv", "strings", "time",
}

// mayAct reports whether evaluating the expression calls anything that could have an effect.
func (o *outliner) mayAct(expression ast.Expr) bool {
	acts := false
	ast.Inspect(expression, func(node ast.Node) bool {
		if call, isCall := node.(*ast.CallExpr); isCall {
			_, converts := call.Fun.(*ast.ParenExpr)
			callee := o.operandOf(call.Fun).Root
			computes := callee == predeclared || slices.Contains(harmless, callee.Package) || isPluginLibrary(callee)
			_, runsLiteral := ast.Unparen(call.Fun).(*ast.FuncLit)
			acts = acts || runsLiteral || !converts && !computes
		}
		_, isFunction := node.(*ast.FuncLit)
		return !acts && !isFunction
	})
	return acts
}

func (o *outliner) addType(spec *ast.TypeSpec, whole span) {
	index := o.add(unit{Form: typeDecl, Name: spec.Name.Name, Alias: spec.Assign.IsValid(), Spans: []span{whole}}, spec)
	if structure, isStruct := spec.Type.(*ast.StructType); isStruct {
		o.Units[index].Members = o.membersOf(structure)
		o.findFieldRows(structure, index)
	} else {
		o.Units[index].Type = o.typeNamed(spec.Type)
	}
	o.walk(spec, index)
}

func (o *outliner) membersOf(structure *ast.StructType) []member {
	var members []member
	for _, field := range structure.Fields.List {
		fieldType := o.typeNamed(field.Type)
		if len(field.Names) == 0 {
			members = append(members, member{Name: fieldType.Name, Type: fieldType, Embedded: true})
		}
		for _, name := range field.Names {
			members = append(members, member{Name: name.Name, Type: fieldType})
		}
	}
	return members
}

func (o *outliner) addFunction(function *ast.FuncDecl, whole span) {
	u := unit{Form: funcDecl, Name: function.Name.Name, Spans: []span{whole}, Type: o.typeNamed(function.Type)}
	switch {
	case function.Recv != nil && len(function.Recv.List) > 0:
		u.Form, u.Owner = methodDecl, o.typeNamed(function.Recv.List[0].Type)
	case u.Name == "init":
		u.Form = initDecl
	}
	if function.Body == nil {
		o.Opaque = true
		o.walk(function, o.add(u, function))
		return
	}
	if returned := soleResult(function.Body); returned != nil {
		u.Values = []value{{Name: u.Name, Text: o.textOf(returned)}}
	}
	if u.Form == methodDecl && u.Name == "Metadata" {
		u.Announces, u.Declares = o.announcementIn(function)
	}
	if u.Form == funcDecl && isFrameworkType(u.Type) {
		u.Names = o.namesIn(function.Body)
	}
	index := o.add(u, function)
	o.findSetupRows(function.Body, index)
	if u.Form == initDecl {
		o.findInitRows(function.Body, index)
	}
	o.walk(function, index)
}

func soleResult(body *ast.BlockStmt) ast.Expr {
	if len(body.List) == 1 {
		if returns, ok := body.List[0].(*ast.ReturnStmt); ok && len(returns.Results) == 1 {
			return returns.Results[0]
		}
	}
	return nil
}

// announcementIn reads the method by which a type of the plugin framework gives its name.
func (o *outliner) announcementIn(metadata *ast.FuncDecl) (announcement, text) {
	parameters := metadata.Type.Params.List
	if len(parameters) == 0 {
		return nothing, nil
	}
	response := o.typeNamed(parameters[len(parameters)-1].Type)
	switch {
	case !isFrameworkType(response):
		return nothing, nil
	case strings.HasSuffix(response.Package, "/function"):
		return aFunction, nil
	}
	var names []text
	ast.Inspect(metadata.Body, func(node ast.Node) bool {
		if assignment, ok := node.(*ast.AssignStmt); ok {
			if target, ok := assignment.Lhs[0].(*ast.SelectorExpr); ok && target.Sel.Name == "TypeName" {
				names = append(names, o.textOf(assignment.Rhs[0]))
			}
		}
		return true
	})
	if len(names) != 1 {
		return aType, nil
	}
	return aType, names[0]
}
