#include "loaders/formats/points/laz/layered_reader.h"

#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/points/laz/laz_decompression.h"

#include <cmath>

namespace cairn {
namespace {

constexpr std::size_t core_layer_count = 9;

struct Chunk {
    ByteRange range;
    std::uint32_t point_count = 0;
};

std::size_t count_layers(const LasHeader& header) {
    const LasPointFormat& format = get_las_point_format(header.point_format);
    const std::array optional_field_offsets{format.rgb_offset, format.near_infrared_offset, format.waveform_offset};
    return core_layer_count + optional_field_offsets.size() -
           static_cast<std::size_t>(std::ranges::count(optional_field_offsets, 0)) + header.record_length -
           format.record_length;
}

/// A chunk consists of the first record, the point count, the size of each layer, and the layer data.
std::vector<Chunk> find_chunks(const Input& input, const LasHeader& header, const TaskContext& task) {
    const std::size_t chunk_header_size = header.record_length + 4 * (1 + count_layers(header));
    std::vector<Chunk> chunks;
    for (std::uint64_t chunk_offset = header.point_data_offset + 8, remaining_points = header.point_count;
         remaining_points > 0 && chunk_offset + chunk_header_size <= input.size();) {
        task.throw_if_cancelled();
        const Bytes header_bytes = input.read({chunk_offset, chunk_header_size});
        Chunk chunk{{chunk_offset, chunk_header_size}, header_bytes.at<std::uint32_t>(header.record_length)};
        for (std::size_t size_field_offset = header.record_length + 4U; size_field_offset < chunk_header_size;
             size_field_offset += 4)
            chunk.range.size += header_bytes.at<std::uint32_t>(size_field_offset);
        if (chunk.point_count == 0 || chunk.point_count > remaining_points || chunk.range.end() > input.size()) break;
        chunks.push_back(chunk);
        chunk_offset = chunk.range.end();
        remaining_points -= chunk.point_count;
    }
    return chunks;
}

class LayeredReader final : public PointReader {
public:
    LayeredReader(Description description, InputPtr input, LasHeader header, std::vector<Chunk> chunks)
        : PointReader(std::move(description)),
          input_(std::move(input)),
          header_(std::move(header)),
          chunks_(std::move(chunks)) {}

    void read(std::size_t chunk_index, const RecordSink& sink) const override {
        decode_chunk(chunks_[chunk_index], chunks_[chunk_index].point_count, sink);
    }

    void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                const RecordSink& sink) const override {
        for (const Interval& interval : intervals) {
            if (const auto chunk = find_first_chunk(interval, chunks_.size(), points_per_interval))
                decode_chunk(chunks_[chunk->index], chunk->point_count, sink);
        }
    }

private:
    void decode_chunk(const Chunk& chunk, std::uint64_t max_point_count, const RecordSink& sink) const {
        sink(decompress_laz_chunk(header_, input_->read(chunk.range),
                                  std::min<std::uint64_t>(chunk.point_count, max_point_count), {{}, true})
                 .as_span());
    }

    InputPtr input_;
    LasHeader header_;
    std::vector<Chunk> chunks_;
};

}  // namespace

PointReaderPtr read_layered_laz(InputPtr input, PointReader::Description description, LasHeader header,
                                const TaskContext& task) {
    std::vector<Chunk> chunks = find_chunks(*input, header, task);
    for (const Chunk& chunk : chunks) description.estimated_point_count += chunk.point_count;
    description.info.point_count = description.estimated_point_count;
    description.chunk_count = chunks.size();
    if (description.estimated_point_count < header.point_count) {
        description.info.diagnostics.push_back(
            {DiagnosticCode::corrupt_data,
             format_missing_points_message(description.estimated_point_count, header.point_count)});
    }
    return std::make_shared<LayeredReader>(std::move(description), std::move(input), std::move(header),
                                           std::move(chunks));
}

}  // namespace cairn
