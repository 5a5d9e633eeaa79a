package domain

import "cozystack-exporter/internal/check"

// Say is what a domain knows about taking nodes down. Like Metrics, it must read only what the verdict owns.
type Say struct {
	// Nodes lists those that it knows.
	Nodes func() []string
	// Without says what some nodes are needed for, if all of them go at once. It fails if it cannot tell.
	Without func(nodes []string) (Answer, error)
	// Alone may be set where asking Without about each node would be slow.
	Alone func() Answers
}

// Answer is what stands against taking some nodes down.
type Answer struct {
	Findings []check.Finding
	// Pending is work that concerns only these nodes.
	Pending []Work
	Notes   []string
}

// Answers are those for each node alone. They need not have what is merely informational.
type Answers struct {
	Findings []check.Finding
	// Unknown says why it cannot tell, by the node.
	Unknown map[string]error
}

// EachAlone asks about each node that the domain knows.
func (s *Say) EachAlone() Answers {
	if s.Alone != nil {
		return s.Alone()
	}
	answers := Answers{Unknown: map[string]error{}}
	for _, node := range s.Nodes() {
		answer, err := s.Without([]string{node})
		if err != nil {
			answers.Unknown[node] = err
		}
		for _, f := range answer.Findings {
			if f.Severity != check.Informational {
				answers.Findings = append(answers.Findings, f)
			}
		}
	}
	return answers
}

// CannotTell is the Say of a domain that matters, but knows nothing now.
func CannotTell(why error, nodes []string) *Say {
	return &Say{
		Nodes:   func() []string { return nodes },
		Without: func([]string) (Answer, error) { return Answer{}, why },
	}
}
