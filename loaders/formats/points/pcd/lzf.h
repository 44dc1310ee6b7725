#pragma once

#include "loaders/io/file/temporary_storage.h"
#include "octree/core/task_context.h"

namespace cairn {

/// Decompresses up to `max_output_bytes` of LZF data from `cursor`. Stops at the end of the input and throws on corrupt
/// data. Used instead of liblzf, which requires the entire input and output in memory.
void decompress_lzf(InputCursor& cursor, std::uint64_t max_output_bytes, TemporaryInputBuilder& output,
                    const TaskContext& task);

}  // namespace cairn
