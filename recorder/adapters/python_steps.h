// Finds the calls of the Python function that is the step.
#pragma once

namespace graphlint::recorder::python_steps {

// Needs the GIL.
void attach_now();

void attach_soon();

}  // namespace graphlint::recorder::python_steps
