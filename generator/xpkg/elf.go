package xpkg

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	maxDynamicEntries = 4096
	maxPath           = 4096
)

// machines are the architectures that packages are built for.
var machines = map[elf.Machine]struct{ arch, triplet string }{
	elf.EM_X86_64:  {"amd64", "x86_64-linux-gnu"},
	elf.EM_AARCH64: {"arm64", "aarch64-linux-gnu"},
}

// Architectures lists what a [Target] can be built for.
func Architectures() []string { return []string{"amd64", "arm64"} }

// A program is what an executable or a library needs in order to load.
type program struct {
	machine elf.Machine
	// loader is empty for a static executable and for a library.
	loader    string
	libraries []string
	// searchPath is where it looks for libraries before the system's folders.
	searchPath []string
}

// Architecture returns the architecture of a Linux executable, as Go spells it.
func Architecture(executable string) (string, error) {
	p, err := readProgram(executable)
	if err != nil {
		return "", err
	}
	return machines[p.machine].arch, nil
}

func readProgram(name string) (*program, error) {
	in, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	f, err := elf.NewFile(in)
	if err != nil {
		return nil, fmt.Errorf("%s is not a Linux executable", name)
	}
	if _, ok := machines[f.Machine]; !ok || f.Class != elf.ELFCLASS64 || f.OSABI != elf.ELFOSABI_NONE && f.OSABI != elf.ELFOSABI_LINUX {
		return nil, fmt.Errorf("%s is not built for Linux on %s", name, strings.Join(Architectures(), " or "))
	}
	p := &program{machine: f.Machine}
	for _, segment := range f.Progs {
		switch segment.Type {
		case elf.PT_INTERP:
			p.loader = path.Join("/", stringAt(segment, 0))
		case elf.PT_DYNAMIC:
			if err := p.readDynamic(f, segment, filepath.Dir(name)); err != nil {
				return nil, fmt.Errorf("%s is damaged: %w", name, err)
			}
		}
	}
	return p, nil
}

// readDynamic goes by the segments, as a loader does. [elf.File.ImportedLibraries]
// goes by the table of sections, which patchelf spoils and packers remove.
func (p *program) readDynamic(f *elf.File, dynamic *elf.Prog, origin string) error {
	entries := make([]elf.Dyn64, min(dynamic.Filesz/16, maxDynamicEntries))
	if err := binary.Read(dynamic.Open(), f.ByteOrder, entries); err != nil {
		return err
	}
	values := map[elf.DynTag][]uint64{}
	for _, entry := range entries {
		if elf.DynTag(entry.Tag) == elf.DT_NULL {
			break
		}
		values[elf.DynTag(entry.Tag)] = append(values[elf.DynTag(entry.Tag)], entry.Val)
	}
	texts := func(tag elf.DynTag) (all []string) {
		for _, table := range values[elf.DT_STRTAB] {
			for _, segment := range f.Progs {
				if segment.Type == elf.PT_LOAD && table-segment.Vaddr < segment.Filesz {
					for _, offset := range values[tag] {
						all = append(all, stringAt(segment, table-segment.Vaddr+offset))
					}
					return all
				}
			}
		}
		return nil
	}
	p.libraries = texts(elf.DT_NEEDED)
	for _, list := range append(texts(elf.DT_RPATH), texts(elf.DT_RUNPATH)...) {
		p.searchPath = append(p.searchPath, filepath.SplitList(strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin).Replace(list))...)
	}
	return nil
}

// stringAt returns a C string, or as much of it as the segment has.
func stringAt(segment *elf.Prog, offset uint64) string {
	data := make([]byte, maxPath)
	n, _ := segment.ReadAt(data, int64(offset))
	text, _, _ := strings.Cut(string(data[:n]), "\x00")
	return text
}

// systemFiles returns the loader and the libraries that an executable needs in
// an image with no C library, taken from the system under sysroot. A static one needs none.
func systemFiles(executable, arch, sysroot string) ([]file, error) {
	p, err := readProgram(executable)
	if err != nil {
		return nil, err
	}
	if got := machines[p.machine].arch; got != arch {
		return nil, fmt.Errorf("%s is built for %s, not %s", executable, got, arch)
	}
	if p.loader == "" {
		return nil, nil
	}
	lacking := func(name string) error {
		return fmt.Errorf("%s is dynamically linked, and %s has no %s for linux/%s: use a build made with CGO_ENABLED=0, or pass --sysroot with such a system's files",
			executable, sysroot, name, arch)
	}
	var system []string
	triplet := machines[p.machine].triplet
	for _, dir := range []string{"lib/" + triplet, "usr/lib/" + triplet, "lib64", "usr/lib64", "lib", "usr/lib", "usr/" + triplet + "/lib"} {
		system = append(system, filepath.Join(sysroot, dir))
	}
	loader, _ := findProgram(path.Base(p.loader), p.machine, append([]string{filepath.Join(sysroot, path.Dir(p.loader))}, system...), sysroot)
	if loader == "" {
		return nil, lacking(p.loader)
	}
	files := []file{{path: p.loader, source: loader, mode: 0o755}}

	// A loader searches the folder that it really lies in, whatever the distribution,
	// so the libraries need no environment variable, which plugins would not inherit.
	libraryDir := "/lib"
	if rel, err := filepath.Rel(sysroot, filepath.Dir(loader)); err == nil && filepath.IsLocal(rel) && rel != "usr/"+triplet+"/lib" {
		libraryDir = path.Join("/", rel)
	}
	seen := map[string]bool{path.Base(p.loader): true}
	for queue := []*program{p}; len(queue) > 0; queue = queue[1:] {
		for _, name := range queue[0].libraries {
			if seen[name] {
				continue
			}
			seen[name] = true
			source, library := findProgram(name, p.machine, append(append([]string{filepath.Dir(loader)}, queue[0].searchPath...), system...), sysroot)
			if source == "" || name != path.Base(name) {
				return nil, lacking(name)
			}
			files = append(files, file{path: path.Join(libraryDir, name), source: source, mode: 0o755})
			queue = append(queue, library)
		}
	}
	return files, nil
}

// findProgram returns the first file of that name in dirs that is built for the machine.
func findProgram(name string, machine elf.Machine, dirs []string, sysroot string) (string, *program) {
	for _, dir := range dirs {
		source := filepath.Join(dir, name)
		// An absolute link in another system's files points within that system.
		if target, err := os.Readlink(source); err == nil && filepath.IsAbs(target) {
			source = filepath.Join(sysroot, target)
		}
		source, err := filepath.EvalSymlinks(source)
		if err != nil {
			continue
		}
		if p, err := readProgram(source); err == nil && p.machine == machine {
			return source, p
		}
	}
	return "", nil
}
