// Python exceptions raised during a capture.
#pragma once

namespace graphlint::recorder::python_raise {

// Neither takes the GIL: the interpreter is asked to do the work when it next can.
void attach();
void on_capture_began();

}  // namespace graphlint::recorder::python_raise
