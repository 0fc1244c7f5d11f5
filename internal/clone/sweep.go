package clone

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// sweeper goes through the folders of an export side by side, since a large provider has thousands.
type sweeper struct {
	top          string
	last, wanted map[string]file
	folders      map[string]bool // that are wanted
	group        errgroup.Group

	lock   sync.Mutex
	intact []string
}

// sweep removes from dir whatever is not wanted as it is, and returns the names that are then missing.
func sweep(dir string, last, wanted map[string]file) ([]string, error) {
	s := &sweeper{top: dir, last: last, wanted: wanted, folders: foldersOf(maps.Keys(wanted))}
	s.group.SetLimit(runtime.GOMAXPROCS(0))
	s.group.Go(func() error { return s.sweepFolder("") })
	if err := s.group.Wait(); err != nil {
		return nil, err
	}
	missing := maps.Clone(wanted)
	for _, name := range s.intact {
		wanted[name] = last[name]
		delete(missing, name)
	}
	return slices.Sorted(maps.Keys(missing)), nil
}

func (s *sweeper) sweepFolder(dir string) error {
	entries, err := listFolder(filepath.Join(s.top, dir))
	if err != nil {
		return err
	}
	var intact []string
	for _, entry := range entries {
		name := inFolder(dir, entry.Name())
		want, isWanted := s.wanted[name]
		switch {
		case entry.IsDir() && s.folders[name]:
			sweepIt := func() error { return s.sweepFolder(name) }
			if !s.group.TryGo(sweepIt) {
				err = sweepIt()
			}
		case !entry.IsDir() && isWanted && s.last[name] == want.stamped(entry):
			intact = append(intact, name)
		default:
			err = os.RemoveAll(filepath.Join(s.top, name))
		}
		if err != nil {
			return err
		}
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.intact = append(s.intact, intact...)
	return nil
}

// listFolder does not follow links.
func listFolder(dir string) ([]fs.FileInfo, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdir(0)
}
