#pragma once

#include "octree/core/task_context.h"
#include "octree/points/cloud_info.h"
#include "octree/points/point_batch.h"

namespace cairn {

/// Receives complete records. `records` is valid only during the call.
using RecordSink = std::function<void(std::span<const std::byte> records)>;

/// Reads points that have no spatial order, such as those of an unindexed file. Records with a non-finite position must
/// be skipped. All methods are thread-safe.
class PointReader {
public:
    struct Description {
        CloudInfo info{};  ///< The constructor fills `info.attributes` from `layout`.
        RecordLayout layout{};
        std::size_t chunk_count = 0;
        std::uint64_t estimated_point_count = 0;
        /// The record count declared in a header, if only a full read can verify it.
        std::uint64_t declared_record_count = 0;
        /// True if positions are already quantized and must not be rounded to another grid.
        bool has_exact_positions = false;
    };

    virtual ~PointReader() = default;

    const Description& get_description() const { return description_; }
    const CloudInfo& get_info() const { return description_.info; }
    const RecordLayout& get_layout() const { return description_.layout; }

    /// Streams one chunk to `sink`, a few megabytes per call. Chunks can be read concurrently. If the chunk is partly
    /// corrupt, delivers the valid records and then throws an `Error`.
    virtual void read(std::size_t chunk_index, const RecordSink& sink) const = 0;

    /// Quickly delivers about `points_per_interval` points from each of `intervals`, which are ascending subranges of
    /// [0, 1] over the input. If only some points allow cheap seeking, an interval without a seek point yields no
    /// points and an interval with one yields more.
    virtual void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                        const RecordSink& sink) const = 0;

protected:
    explicit PointReader(Description description);

private:
    Description description_;
};

using PointReaderPtr = std::shared_ptr<const PointReader>;

/// Reads all chunks in parallel. Returns the diagnostics of `reader` plus those raised during reading. An exception
/// from `sink` aborts the read and is rethrown.
Diagnostics read_all_records(const PointReader& reader, const RecordSink& sink, const TaskContext& task);

/// Returns the message of a `DiagnosticCode::corrupt_data` for a file with fewer points than its header declares.
std::string format_missing_points_message(std::uint64_t actual_count, std::uint64_t declared_count);

/// Divides [0, 1] into `count` equal subintervals.
std::vector<Interval> make_uniform_intervals(std::size_t count);

struct SampledChunk {
    std::uint64_t index = 0;
    std::uint64_t point_count = 0;
};

/// For data in `chunk_count` equal chunks that are seekable only at their start. Returns the first chunk that starts in
/// `interval`, or nullopt. The returned `point_count` compensates for intervals in which no chunk starts.
std::optional<SampledChunk> find_first_chunk(const Interval& interval, std::uint64_t chunk_count,
                                             std::size_t points_per_interval);

/// Returns the maximum color channel value in a sample of `interval_count` intervals. `reader` must have color.
double sample_max_channel_value(const PointReader& reader, std::size_t interval_count);

/// A reader of fixed-size records that are addressable by index.
class RandomAccessReader : public PointReader {
public:
    void read(std::size_t chunk_index, const RecordSink& sink) const final;
    void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                const RecordSink& sink) const final;

protected:
    RandomAccessReader(Description description, std::uint64_t record_count);

    virtual void read_records(std::uint64_t first_index, std::span<std::byte> output) const = 0;

private:
    void emit_records(std::uint64_t first_index, std::uint64_t max_count, const RecordSink& sink) const;

    std::uint64_t record_count_;
};

PointReaderPtr make_memory_reader(const PointReader::Description& description, Bytes records);

}  // namespace cairn
