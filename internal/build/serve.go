package build

import (
	"context"

	"github.com/passtune/passtune/internal/failure"
	"github.com/passtune/passtune/internal/llvm"
	"github.com/passtune/passtune/internal/proc"
)

// ServeWorker does a worker's job if this process is one, and reports whether it
// was. It must be called on the main goroutine.
func ServeWorker() bool {
	if !proc.IsHelper(workerRole) {
		return false
	}
	var s server
	proc.Serve(func(_ context.Context, r request) reply {
		data, class, err := s.answer(r)
		if err != nil {
			return reply{Failure: failure.New(class, "%.500s", err)}
		}
		return reply{Data: data}
	})
	return true
}

type server struct {
	library *llvm.Library
	module  *llvm.Module
}

// answer returns a step's product, or an error and its class.
func (s *server) answer(r request) (data []byte, class failure.Class, err error) {
	if s.library == nil {
		if s.library, err = llvm.Open(r.Library); err != nil {
			return nil, failure.OptimiserCrash, err
		}
	}
	proc.LimitOwnMemory(r.Memory)
	s.library.SetOptions(r.Options)
	if r.Bitcode != nil {
		if s.module != nil {
			s.module.Close()
		}
		if s.module, err = s.library.Parse(r.Bitcode); err != nil {
			return nil, failure.InvalidIR, err
		}
	}
	switch {
	case r.Generate:
		if err := s.module.Verify(); err != nil {
			return nil, failure.InvalidIR, err
		}
		data, err = s.module.Object(r.Level)
		return data, failure.CodegenCrash, err
	case r.Passes != "":
		if err = s.module.Run(r.Passes); err == nil {
			data, err = s.module.Bitcode()
		}
	}
	return data, failure.OptimiserCrash, err
}
