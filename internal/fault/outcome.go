package fault

// Outcome is what a fault did to its run.
type Outcome string

// The outcomes.
const (
	Benign Outcome = "benign"
	SDC    Outcome = "sdc"   // it ended as a good run does, with a wrong result
	Crash  Outcome = "crash" // it ended in another way
	Hang   Outcome = "hang"
)

// Outcomes lists them in the order to show them.
var Outcomes = []Outcome{Benign, SDC, Crash, Hang}
