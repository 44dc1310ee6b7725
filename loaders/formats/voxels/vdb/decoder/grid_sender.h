#pragma once

#include "loaders/formats/voxels/vdb/messages.h"

#include <functional>
#include <istream>

namespace cairn::vdb {

using MessageSender = std::function<void(MessageType, std::span<const std::byte>)>;

/// Reads a .vdb file with OpenVDB, and sends the grid names and the data of `requested_grid` (the first scalar grid if
/// empty). Other grids are skipped if the file has grid offsets.
void send_grid(std::istream& file, const std::string& requested_grid, const MessageSender& send_to_parent);

}  // namespace cairn::vdb
