// Reads a sealed trace, a raw log or a folder of raw logs as one stream of sealed records.
#pragma once

#include "trace/files.h"
#include "trace/records.h"
#include "trace/seal.h"

namespace graphlint::trace {

// By content, never by name. A file cut off inside its first bytes still counts, so that read_trace explains it.
bool is_recording(const Path& path);

// A recording that was cut off is read up to its last whole record, and lacks the TraceEnded that would follow.
void read_trace(const Path& path, const ReadOptions& options, RecordSink& sink);
void read_trace(InputFile& file, const ReadOptions& options, RecordSink& sink);

}  // namespace graphlint::trace
