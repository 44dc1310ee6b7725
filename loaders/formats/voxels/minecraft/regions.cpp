#include "loaders/formats/voxels/minecraft/regions.h"

#include "loaders/formats/voxels/minecraft/block_colors.h"
#include "loaders/formats/voxels/minecraft/chunk.h"
#include "octree/core/string_utils.h"
#include "octree/platform/file_handle.h"

#include <tbb/parallel_for.h>

#include <map>
#include <mutex>
#include <set>
#include <sstream>

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr int region_edge_chunks = 32;
constexpr int region_bits = 5;
constexpr std::size_t chunk_slot_count = std::size_t{region_edge_chunks} * region_edge_chunks;
constexpr std::size_t sector_bytes = 4096;
constexpr unsigned external_file_flag = 128;

static_assert(region_edge_chunks * chunk_edge_blocks == VoxelChunk::edge_length &&
              chunk_edge_blocks == VoxelChunk::margin);

ByteRange get_chunk_range(const Bytes& location_table, std::size_t slot) {
    const auto entry = load_big_endian<std::uint32_t>(location_table.slice(4 * slot, 4).data());
    return {(entry >> 8U) * sector_bytes, (entry & 255U) * sector_bytes};
}

class Region {
public:
    Region(RawFile file, std::stop_token stop_token)
        : file_(std::move(file)),
          stop_token_(std::move(stop_token)),
          location_table_(file_.input->read(ByteRange{0, sector_bytes})) {}

    const std::string& get_name() const { return file_.name; }

    /// Returns empty bytes if the region has no chunk at `position`.
    Bytes read_chunk_bytes(const glm::ivec2& position, ChunkDecompressor& decompressor) const {
        const ByteRange range =
            get_chunk_range(location_table_, NodeShape<region_bits, region_bits, 0>::get_slot({position, 0}));
        if (range.size == 0) return {};
        const Bytes stored_bytes = file_.input->read(range);
        if (stored_bytes.size() < 5) {
            throw_error(DiagnosticCode::corrupt_data,
                        "truncated Minecraft region: chunk offset is {}, but the file has {} bytes", range.offset,
                        file_.input->size());
        }
        const std::size_t length = load_big_endian<std::uint32_t>(stored_bytes.data());
        if (length == 0 || length + 4 > range.size) {
            throw_error(DiagnosticCode::corrupt_data, "invalid Minecraft chunk header: length is {} (expected 1 to {})",
                        length, range.size - 4);
        }
        if (length + 4 > stored_bytes.size()) {
            throw_error(DiagnosticCode::corrupt_data,
                        "truncated Minecraft region: the chunk at offset {} has {} bytes (expected {})", range.offset,
                        stored_bytes.size() - 4, length);
        }
        const unsigned compression_method = stored_bytes.at<std::uint8_t>(4);
        if (compression_method < external_file_flag)
            return decompressor.decompress(compression_method, stored_bytes.slice(5, length - 1));
        const FilePtr external_file = file_.file->resolve_sibling(fmt::format("c.{}.{}.mcc", position.x, position.y));
        return call_with_source(external_file->get_name(), [&] {
            return decompressor.decompress(compression_method - external_file_flag,
                                           start_read(*external_file, std::nullopt, stop_token_)());
        });
    }

    /// Returns the position in regions, taken from the first readable chunk because files can be renamed. Returns
    /// nullopt if the region has no chunks.
    std::optional<glm::ivec2> read_position() const {
        glm::ivec2 filename_position(0);  // Only used to locate external .mcc chunk files.
        char separator = 0;
        std::istringstream(fs::path(file_.file->get_path()).filename()).ignore(2) >> filename_position.x >> separator >>
            filename_position.y;
        filename_position = glm::clamp(filename_position, -max_voxel_coord / VoxelChunk::edge_length,
                                       max_voxel_coord / VoxelChunk::edge_length);
        std::optional<Diagnostic> first_error;
        ChunkDecompressor decompressor;
        for (int slot = 0; slot < static_cast<int>(chunk_slot_count); ++slot) {
            try {
                const Bytes bytes =
                    read_chunk_bytes(filename_position * region_edge_chunks +
                                         glm::ivec2(slot % region_edge_chunks, slot / region_edge_chunks),
                                     decompressor);
                if (!bytes.empty()) return read_chunk_position(NbtValue::parse_root(bytes)) >> region_bits;
            } catch (const Error& error) {
                if (!first_error) first_error = error.get_diagnostic();
            }
        }
        if (first_error) throw_diagnostic(*first_error);
        return std::nullopt;
    }

private:
    RawFile file_;
    std::stop_token stop_token_;
    Bytes location_table_;
};

class World {
public:
    /// Ignores a `file` without chunks. Throws if no chunk is readable or the region was already added.
    void add_region(const RawFile& file, const std::stop_token& stop_token) {
        const Region region(file, stop_token);
        const std::optional<glm::ivec2> position = region.read_position();
        if (!position) return;
        const auto [entry, is_new] = regions_.try_emplace({position->x, position->y}, region);
        if (!is_new) {
            throw_error(DiagnosticCode::incompatible,
                        "duplicate Minecraft region: position ({}, {}) is also stored in {}", position->x, position->y,
                        entry->second.get_name());
        }
        positions_.push_back(*position);
    }

    std::size_t get_region_count() const { return positions_.size(); }

    VoxelChunk read_region(std::size_t region_index, const TaskContext& task) const {
        const glm::ivec2 first_chunk = positions_[region_index] * region_edge_chunks;
        constexpr int padded_edge_chunks = region_edge_chunks + 2;
        LandscapeTree blocks;
        ChunkDecompressor decompressor;
        std::map<int, Diagnostic> errors;
        std::mutex mutex;
        tbb::parallel_for(0, padded_edge_chunks * padded_edge_chunks, [&](int i) {
            task.throw_if_cancelled();
            const glm::ivec2 position = first_chunk - 1 + glm::ivec2(i % padded_edge_chunks, i / padded_edge_chunks);
            try {
                auto leaves = read_chunk(position, decompressor);
                const std::scoped_lock lock(mutex);
                for (auto& [origin, leaf] : leaves) blocks.insert_leaf(origin, std::move(leaf));
            } catch (const Error& error) {
                const std::scoped_lock lock(mutex);
                // Reported by the region that contains the chunk.
                if ((position >> region_bits) != positions_[region_index]) return;
                errors[i] = error.get_diagnostic()
                                .with_source(find_region(position)->get_name())
                                .with_context(fmt::format("chunk {}, {}", position.x, position.y));
            }
        });
        const glm::ivec2 corner = first_chunk * chunk_edge_blocks;
        VoxelChunk voxel_chunk{
            std::move(blocks),
            {{corner, -max_voxel_coord}, {corner + (VoxelChunk::edge_length - 1), max_voxel_coord - 1}}};
        if (errors.empty()) return voxel_chunk;
        voxel_chunk.diagnostics.push_back(errors.begin()->second.with_context(
            fmt::format("cannot read {} of the chunks; first error", errors.size())));
        return voxel_chunk;
    }

private:
    const Region* find_region(const glm::ivec2& chunk_position) const {
        const auto region_it = regions_.find({chunk_position.x >> region_bits, chunk_position.y >> region_bits});
        return region_it == regions_.end() ? nullptr : &region_it->second;
    }

    std::vector<std::pair<Coord, LandscapeTree::Leaf>> read_chunk(const glm::ivec2& position,
                                                                  ChunkDecompressor& decompressor) const {
        const Region* region = find_region(position);
        const Bytes bytes = region == nullptr ? Bytes{} : region->read_chunk_bytes(position, decompressor);
        if (bytes.empty()) return {};
        const NbtValue chunk = NbtValue::parse_root(bytes);
        // Validation only: as in Minecraft, the location table overrides the stored position.
        read_chunk_position(chunk);
        return decode_chunk_leaves(chunk, position);
    }

    std::map<std::pair<int, int>, Region> regions_;
    std::vector<glm::ivec2> positions_;
};

/// A region file has no signature, so this checks that the location table is plausible.
bool is_region(const Bytes& header_bytes) {
    if (header_bytes.size() < sector_bytes) return false;
    std::size_t used_slot_count = 0;
    std::set<std::uint64_t> plausible_offsets;
    for (std::size_t slot = 0; slot < chunk_slot_count; ++slot) {
        const ByteRange range = get_chunk_range(header_bytes, slot);
        used_slot_count += range.end() > 0 ? 1U : 0U;
        if (range.offset >= 2 * sector_bytes && range.offset < max_payload_bytes && range.size > 0)
            plausible_offsets.insert(range.offset);
    }
    return used_slot_count > 0 && plausible_offsets.size() * 10 >= used_slot_count * 9;
}

/// Opens any number of Anvil region files as one world.
VoxelReader open_regions(const VoxelOpenContext& context) {
    const auto world = std::make_shared<World>();
    VoxelReader reader{{}, make_minecraft_style(), 0, {}};
    reader.cloud.format = "mca";
    for (const RawFile& file : context.files) {
        context.task.throw_if_cancelled();
        try {
            world->add_region(file, context.task.stop_token);
        } catch (const Error& error) {
            reader.cloud.diagnostics.push_back(error.get_diagnostic().with_source(file.name));
        }
    }
    reader.chunk_count = world->get_region_count();
    reader.read_chunk = [world, task = context.task](std::size_t region_index) {
        return world->read_region(region_index, task);
    };
    return reader;
}

/// Minecraft creates empty files, or files with an all-zero location table, for regions without saved chunks.
bool is_empty_region(const fs::path& file) try {
    const Bytes location_table = FileHandle::open_read_only(file).read(ByteRange{0, sector_bytes});
    return location_table.as_text().find_first_not_of('\0') == std::string_view::npos;
} catch (const Error&) {
    return false;  // The error is reported when `file` is opened.
}

/// Lists the region files in `directory`, which may be a world (its overworld is used), a dimension or a region
/// directory. Returns an empty list otherwise.
std::vector<fs::path> list_region_files(const fs::path& directory) {
    std::vector<fs::path> files;
    for (const char* subdirectory : {"", "dimensions/minecraft/overworld/region", "region"}) {
        std::error_code ignored_error;
        for (const fs::directory_entry& entry : fs::directory_iterator(directory / subdirectory, ignored_error)) {
            const bool is_hidden = entry.path().filename().string().starts_with('.');
            if (!is_hidden && to_lower_case(entry.path().extension().string()) == ".mca") files.push_back(entry);
        }
        if (!files.empty()) break;
    }
    std::erase_if(files, is_empty_region);
    std::ranges::sort(files);
    return files;
}

}  // namespace

Format make_region_format() {
    return {"Minecraft region",
            "",
            "*.mca",
            "application/x-minecraft-region",
            is_region,
            RawVoxelsOpener{open_regions, list_region_files, "Minecraft world"}};
}

}  // namespace cairn
