// Python's cyclic garbage collector, which releases blocks at whichever line happens to be running.
#pragma once

namespace graphlint::recorder::python_collector {

// Needs the GIL.
void attach_now();

// From any thread. The main thread does the work when it next runs Python.
void attach_soon();

}  // namespace graphlint::recorder::python_collector
