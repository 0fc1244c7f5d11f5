package build

import (
	"bytes"
	"go/ast"
	gobuild "go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/provider"
	"github.com/tfprov/tfprov/internal/source"
)

const pointAtProvider = "run tfprov in a provider's source folder, or name one: tfprov install NAMESPACE/TYPE"

// goPackage is the Go files of one folder that count for the target, by path.
type goPackage struct {
	dir   string
	files map[string]*ast.File
}

func (t tree) parse(dir string, mode parser.Mode) goPackage {
	context := gobuild.Default
	context.GOOS, context.GOARCH, context.BuildTags, context.CgoEnabled = string(t.target.OS), t.target.Arch, t.tags, true
	pkg := goPackage{dir: dir, files: map[string]*ast.File{}}
	for _, entry := range t.entries(dir) {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		data := t.read(dir, name)
		if data == nil {
			continue
		}
		context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
		if matches, _ := context.MatchFile(t.path(dir), name); matches {
			// A syntax error is the compiler's to report; what parses before it is enough here.
			pkg.files[path.Join(dir, name)], _ = parser.ParseFile(token.NewFileSet(), name, data, mode|parser.SkipObjectResolution)
		}
	}
	return pkg
}

func (p goPackage) isMain() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.files)), func(f *ast.File) bool { return f.Name.Name == "main" })
}

func (p goPackage) imports() []string {
	var paths []string
	for _, file := range p.files {
		for _, spec := range file.Imports {
			paths = append(paths, stringValue(spec.Path))
		}
	}
	slices.Sort(paths)
	return paths
}

var pluginServer = regexp.MustCompile(`/(terraform(-plugin-sdk)?(/v\d+)?/plugin|providerserver|tf[56]server|tfprotov[56]/server|terraform-plugin-framework/tfsdk)$`)

func (p goPackage) servesPlugin() bool {
	return slices.ContainsFunc(p.imports(), pluginServer.MatchString)
}

func (p goPackage) namedAsProvider() bool {
	return strings.HasPrefix(path.Base(p.dir), provider.Prefix)
}

// stringValue is the text of a string literal, or "".
func stringValue(node ast.Node) string {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value)
	return text
}

// addressLiteral finds the address that the provider announces, which survives forks and renamed folders.
func (p goPackage) addressLiteral() (address provider.Address, file string) {
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		ast.Inspect(p.files[name], func(node ast.Node) bool {
			text, anyHost := stringValue(node), false
			if field, ok := node.(*ast.KeyValueExpr); ok {
				key, _ := field.Key.(*ast.Ident)
				text, anyHost = stringValue(field.Value), key != nil && (key.Name == "Address" || key.Name == "ProviderAddr")
			}
			if file == "" && strings.Count(text, "/") == 2 {
				parsed, err := provider.ParseAddress(text, "")
				// Many providers keep the address of the template that they began as.
				if err == nil && (anyHost || parsed.Host.IsPublic()) && !strings.HasPrefix(parsed.Type, "scaffolding") {
					address, file = parsed, name
				}
			}
			return file == ""
		})
	}
	return address, file
}

func (r *Recipe) findMain(src tree, top string, h hints, spec source.Spec) (goPackage, error) {
	found := func(pkg goPackage, from string) (goPackage, error) {
		r.note("package", relative(top, pkg.dir), from)
		return src.parse(pkg.dir, 0), nil
	}
	if r.Package != "" {
		dir := path.Join(top, filepath.ToSlash(r.Package))
		if pkg := src.parse(dir, parser.ImportsOnly); filepath.IsLocal(dir) && pkg.isMain() {
			return found(pkg, "--package")
		}
		return goPackage{}, diag.Usagef("--package %s is not a main package of %s", r.Package, spec).Next("give its folder from the top of the source, such as ./cmd/%sNAME", provider.Prefix)
	}
	root := src.parse(top, parser.ImportsOnly)
	if root.isMain() && root.servesPlugin() {
		return found(root, "the top folder")
	}
	if hinted := src.parse(h.main, parser.ImportsOnly); h.main != "" && hinted.isMain() && (hinted.servesPlugin() || hinted.namedAsProvider()) {
		return found(hinted, h.file)
	}
	mains := searchMains(src, top)
	// Provisioners and fake servers import the same library, but are not named as providers.
	if root.isMain() || slices.ContainsFunc(mains, goPackage.namedAsProvider) {
		mains = slices.DeleteFunc(mains, func(p goPackage) bool { return !p.namedAsProvider() })
	}
	switch {
	case len(mains) == 1:
		return found(mains[0], "the only main package that serves a provider")
	case root.isMain():
		return found(root, "the top folder")
	case len(mains) == 0:
		return goPackage{}, diag.Errorf("%s is not a Terraform provider: it has no Go main package that serves one", spec).Next("%s; or name the package with --package", pointAtProvider)
	}
	problem := diag.Errorf("%s has several packages that could be the provider", spec)
	for _, pkg := range mains {
		problem = problem.Because(relative(top, pkg.dir))
	}
	return goPackage{}, problem.Next("choose one with --package")
}

// searchMains looks only a few levels down, so that a mistaken run in a home folder fails quickly.
func searchMains(src tree, top string) []goPackage {
	const maxDepth = 4
	var mains []goPackage
	below, err := fs.Sub(src, top)
	if err != nil {
		return nil
	}
	_ = fs.WalkDir(below, ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == "." {
			return nil //nolint:nilerr // an unreadable folder holds no candidate
		}
		name := entry.Name()
		if name[0] == '.' || name[0] == '_' || strings.Count(dir, "/") >= maxDepth ||
			slices.Contains([]string{"vendor", "tools", "testdata", "examples", "node_modules"}, name) {
			return fs.SkipDir
		}
		if pkg := src.parse(path.Join(top, dir), parser.ImportsOnly); pkg.isMain() && (pkg.servesPlugin() || pkg.namedAsProvider()) {
			mains = append(mains, pkg)
		}
		return nil
	})
	return mains
}

// relative writes dir, which is at or below base, as the go command takes it.
func relative(base, dir string) string {
	if dir == base {
		return "."
	}
	return "./" + strings.TrimPrefix(dir, base+"/")
}
