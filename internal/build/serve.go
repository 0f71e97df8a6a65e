package build

import (
	"slices"
	"strings"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/llvm"
	"github.com/passtune/passtune/internal/memo"
	"github.com/passtune/passtune/internal/proc"
	"github.com/passtune/passtune/internal/splice"
)

// ServeWorker does a worker's job if this process is one, and reports whether it
// was. It must be called on the main goroutine.
func ServeWorker() bool {
	if !proc.IsHelper(workerRole) {
		return false
	}
	var s server
	proc.Serve(func(r request) reply {
		answer, class, err := s.answer(r)
		if err != nil {
			return reply{Failure: failure.New(class, "%.500s", err)}
		}
		return answer
	})
	return true
}

// task is what a request asks a worker to do with its module.
type task int

const (
	loadTask     task = iota // nothing: only load the library
	optimiseTask             // run Parts, and return the module
	printTask                // return its text
	surveyTask               // verify it and, with Splice, return its functions' keys
	generateTask             // return an object; with Kept, also the code of fresh functions
)

type request struct {
	Task     task
	Library  string
	Memory   int64
	Module   []byte // nil: go on with the one that the last request left
	AsText   bool   // the result is printed, with the order of uses
	Options  []string
	Parts    []part
	Splice   bool
	Assembly bool // in place of an object
	Level    int
	Kept     [][]byte // by function: its code, if known
}

type reply struct {
	Data    []byte
	Keys    []memo.Key
	Fresh   [][]byte
	Failure *failure.Failure
}

type server struct {
	library *llvm.Library
	module  *llvm.Module
	memory  int64
	// From the last survey.
	keys      []memo.Key
	assembler []string
}

// answer returns a reply, or an error and its class.
func (s *server) answer(r request) (out reply, class failure.Class, err error) {
	if s.library == nil {
		if s.library, err = llvm.Open(r.Library); err != nil {
			return out, failure.OptimiserCrash, err
		}
	}
	if r.Memory != s.memory {
		s.memory = r.Memory
		proc.LimitOwnMemory(r.Memory)
	}
	s.library.SetOptions(r.Options)
	if r.Module != nil {
		if s.module != nil {
			s.module.Close()
		}
		parse := s.library.Parse
		if isText(r.Module) {
			parse = s.library.ParseText
		}
		if s.module, err = parse(r.Module); err != nil {
			return out, failure.InvalidIR, err
		}
	}
	switch r.Task {
	case optimiseTask:
		for i := 0; i < len(r.Parts) && err == nil; i++ {
			p := r.Parts[i]
			for j := 0; j < len(p.Names) && p.Passes == ""; j++ {
				for _, attribute := range p.valuesOf(j) {
					key, value, _ := strings.Cut(attribute, "=")
					s.module.SetAttribute(p.Names[j], key, value)
				}
			}
			if p.Passes != "" {
				s.library.SetOptions(p.Options)
				err = s.module.RunOn(p.Passes, set(p.Names), p.Except)
			}
		}
		if err == nil && r.AsText {
			out.Data, err = s.module.Text(true)
		} else if err == nil {
			out.Data, err = s.module.Bitcode()
		}
		return out, failure.OptimiserCrash, err
	case printTask:
		out.Data, err = s.module.Text(false)
	case surveyTask:
		if err = s.module.Verify(); err == nil && r.Splice {
			var text []byte
			text, err = s.module.Text(true)
			s.keys, s.assembler = splice.Keys(text), splice.AssemblerOptions(text)
			out.Keys = s.keys
		}
		return out, failure.InvalidIR, err
	case generateTask:
		out, err = s.generate(r)
	}
	return out, failure.CodegenCrash, err
}

func (s *server) generate(r request) (out reply, err error) {
	if r.Assembly {
		out.Data, err = s.module.Assembly(r.Level)
		return out, err
	} else if r.Kept == nil {
		out.Data, err = s.module.Object(r.Level)
		return out, err
	}
	s.module.Hollow(func(i int) bool { return len(r.Kept[i]) > 0 })
	assembly, err := s.module.Assembly(r.Level)
	if err == nil {
		assembly, out.Fresh, err = splice.Join(assembly, s.keys, r.Kept)
	}
	if err == nil {
		s.library.SetOptions(slices.Concat(r.Options, s.assembler))
		out.Data, err = s.module.Assemble(assembly)
	}
	return out, err
}
