package clone

import (
	"context"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/tfprov/tfprov/internal/diag"
	"github.com/tfprov/tfprov/internal/platform"
	"github.com/tfprov/tfprov/internal/source"
)

// listing is the files of a commit and of its submodules.
type listing struct {
	*Repository
	files          map[string]file
	folded         map[string]bool
	count          pathCount
	missing        []string // submodules that could not be fetched
	skipSubmodules bool
}

// project is a commit being listed: the main one, or a submodule's.
type project struct {
	origin *connection
	root   string
}

func (l *listing) addCommit(ctx context.Context, in project, hash Hash) error {
	commit, err := l.store.commit(hash)
	if err != nil {
		return err
	}
	return l.addTree(ctx, in, in.root, commit.tree)
}

// addTree recurses by hand, because go-git's TreeWalker takes an unreadable subtree for the end of the walk.
func (l *listing) addTree(ctx context.Context, in project, dir string, hash plumbing.Hash) error {
	tree, err := l.store.subtree(dir, hash)
	if err != nil {
		return err
	}
	var submodules []object.TreeEntry
	for _, entry := range tree.Entries {
		name := inFolder(dir, entry.Name)
		if err := l.count.add(name); err != nil {
			return err
		}
		switch {
		case l.System.OS == platform.Windows && !windowsName(entry.Name):
			l.Report.Notef("Skipping %s: Windows cannot hold that name", name)
		case entry.Mode == filemode.Dir:
			if err := l.addTree(ctx, in, name, entry.Hash); err != nil {
				return err
			}
		case entry.Mode == filemode.Submodule && l.skipSubmodules:
		case entry.Mode == filemode.Submodule:
			submodules = append(submodules, entry)
		case l.System.OS.FoldsCase() && l.folded[strings.ToLower(name)]:
			l.Report.Notef("Skipping %s: another file's name differs from it only in case", name)
		default:
			l.files[name] = file{Blob: entry.Hash, Mode: entry.Mode}
			if l.System.OS.FoldsCase() {
				l.folded[strings.ToLower(name)] = true
			}
		}
	}
	for _, entry := range submodules {
		if err := l.addSubmodule(ctx, in, path.Join(dir, entry.Name), Hash(entry.Hash.String())); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// subtree reads the tree of the folder dir, and refuses one that is not safe to write out.
func (s *store) subtree(dir string, hash plumbing.Hash) (*object.Tree, error) {
	if strings.Count(dir, "/") > maxTreeDepth {
		return nil, diag.Errorf("the commit nests folders more than %d deep", maxTreeDepth).
			Next("do not build this commit")
	}
	tree, err := s.tree(hash)
	if err != nil {
		return nil, damaged(err)
	}
	for _, entry := range tree.Entries {
		if !safeName(entry.Name) {
			return nil, diag.Errorf("the commit has a file named %q in %q, which could write outside its folder",
				entry.Name, "/"+dir).Next("do not build this commit")
		}
	}
	return tree, nil
}

// inFolder is path.Join for a safe name, without the time that cleaning takes. The top folder is "".
func inFolder(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

func safeName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/") &&
		!strings.EqualFold(strings.TrimRight(name, ". "), ".git") && !strings.EqualFold(name, "git~1")
}

func windowsName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	device := stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL" ||
		len(stem) == 4 && (stem[:3] == "COM" || stem[:3] == "LPT") && stem[3] >= '1' && stem[3] <= '9'
	return !device && !strings.ContainsAny(name, `<>:"\|?*`) && strings.TrimRight(name, ". ") == name
}

// addSubmodule fetches into the parent's store, so that no second lock is needed.
// One that cannot be had is only a warning: it may hold documentation, and the compiler will say if not.
func (l *listing) addSubmodule(ctx context.Context, in project, dir string, commit Hash) error {
	remote, err := l.submoduleRemote(in, strings.TrimPrefix(dir, in.root+"/"))
	sub := project{origin: l.connect(remote), root: dir}
	if err == nil {
		err = l.ensure(ctx, sub.origin, commitTip(commit))
	}
	if err == nil {
		return l.addCommit(ctx, sub, commit)
	}
	if ctx.Err() != nil || errors.Is(err, errDamaged) {
		return err
	}
	l.missing = append(l.missing, dir)
	l.Report.Warn(diag.Errorf("submodule %s is left empty", dir).Because(err.Error()))
	return nil
}

func (l *listing) submoduleRemote(in project, dir string) (source.Remote, error) {
	modules := config.NewModules()
	if declared, ok := l.files[path.Join(in.root, ".gitmodules")]; ok {
		data, err := l.store.read(declared.Blob)
		if err != nil {
			return source.Remote{}, err
		}
		if err := modules.Unmarshal(data); err != nil {
			return source.Remote{}, err
		}
	}
	for _, module := range modules.Submodules {
		if module.Path != dir {
			continue
		}
		if strings.HasPrefix(module.URL, "./") || strings.HasPrefix(module.URL, "../") {
			return relativeRemote(in.origin.remote, module.URL), nil
		}
		spec, err := source.Parse(module.URL)
		if err == nil && in.origin.isLocal() && spec.Dir != "" {
			return source.Remote{URL: spec.Dir}, nil
		}
		if err != nil || spec.Remote.URL == "" || l.connect(spec.Remote).isLocal() && !in.origin.isLocal() {
			return source.Remote{}, errors.New("its URL is not that of a git server")
		}
		return spec.Remote, nil
	}
	return source.Remote{}, errors.New(".gitmodules does not list it")
}

// relativeRemote stays on the parent's server, whatever the relative path says.
func relativeRemote(parent source.Remote, relative string) source.Remote {
	if filepath.IsAbs(parent.URL) {
		parent.URL = filepath.Join(parent.URL, relative)
	} else if u, err := url.Parse(parent.URL); err == nil && strings.Contains(parent.URL, "://") {
		parent.URL = u.JoinPath(relative).String()
	} else {
		server, dir, _ := strings.Cut(parent.URL, ":")
		parent.URL = server + ":" + path.Join(dir, relative)
	}
	return parent
}
