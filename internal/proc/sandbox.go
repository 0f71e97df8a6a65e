package proc

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Usage is what a run took, or the most that it may take.
type Usage struct {
	Wall      time.Duration
	Memory    int64 // resident bytes, summed over its processes
	Output    int64 // bytes, on standard output or on standard error
	Disk      int64 // bytes in its folder
	Processes int
}

// Max returns the larger of u and v in each field.
func (u Usage) Max(v Usage) Usage {
	return Usage{max(u.Wall, v.Wall), max(u.Memory, v.Memory), max(u.Output, v.Output), max(u.Disk, v.Disk), max(u.Processes, v.Processes)}
}

// Outcome is how a run in a Sandbox ended.
type Outcome struct {
	Stdout, Stderr []byte
	Status         int // as sh reports it: 128 + N after signal N
	CPU            time.Duration
	Used           Usage
	TimedOut       bool
	Counts         map[string]float64 // of Command.Events
	Exceeded       string             // the limit, other than time, that stopped it
}

// Sandbox runs untrusted commands one at a time. They can write only inside one
// folder, cannot signal processes outside, and leave no process behind.
type Sandbox struct {
	Dir    string
	runner Helper
}

const runnerRole = "runner"

// Command is something for sh to run.
type Command struct {
	Dir, Text      string
	Env            []string // added to ours
	Limits         Usage
	Core           Core
	Events         map[string]Event // to count
	FixedAddresses bool             // no address randomisation, where FixesAddresses
	OwnTmp         bool             // it may write in /tmp, which is then its own. That needs user namespaces
	Devices        []string         // patterns of more files and folders in which it may write to what is there
}

type runRequest struct {
	Command
	Writable string
}

type runReply struct {
	Outcome
	Err string
}

// NewSandbox makes a sandbox with a new folder in scratch.
func NewSandbox(scratch *Scratch) (*Sandbox, error) {
	dir, err := scratch.Sub("run")
	return &Sandbox{Dir: dir, runner: Helper{Role: runnerRole, Scratch: scratch, Tidy: true}}, err
}

// Run runs a command to its end, or until it passes a limit.
func (s *Sandbox) Run(ctx context.Context, c Command) (Outcome, error) {
	if c.OwnTmp != s.runner.OwnMounts {
		s.runner.Close()
		s.runner.OwnMounts = c.OwnTmp
	}
	var reply runReply
	err := s.runner.Call(ctx, 0, runRequest{c, s.Dir}, &reply)
	if err == nil && reply.Err != "" {
		err = errors.New(reply.Err)
	}
	if err != nil && ctx.Err() == nil {
		// Not wrapped: an ExitError here is the runner's, and no verdict on the command.
		err = fmt.Errorf("cannot run a workload: %s", err.Error())
	}
	return reply.Outcome, err
}

// Close ends the sandbox's helper process.
func (s *Sandbox) Close() { s.runner.Close() }
