#include "octree/reader/column_summary.h"

#include <mutex>

namespace cairn {
namespace {

ColumnSummary summarize_values(std::span<const double> values) {
    ColumnSummary summary;
    double decimal_scale = 1;
    for (const double value : values) {
        if (!std::isfinite(value)) continue;
        summary.range.expand(value);
        const double tolerance = 1e-15 * std::abs(value) + 1e-12;
        while (summary.decimal_count <= ColumnSummary::max_decimal_count &&
               std::abs(value * decimal_scale - std::rint(value * decimal_scale)) > tolerance * decimal_scale) {
            ++summary.decimal_count;
            decimal_scale *= 10;
        }
    }
    return summary;
}

}  // namespace

ColumnSummaries summarize_columns(const PointReader& reader, const TaskContext& task) {
    ColumnSummaries summaries;
    std::mutex mutex;
    const auto add_records = [&](std::span<const std::byte> records) {
        const PointBatch batch = reader.get_layout().view_records(Bytes::borrow(records));
        for (const Field& field : reader.get_layout().fields) {
            const ColumnSummary batch_summary = summarize_values(batch.read_values(*batch.find(field.attribute.name)));
            const std::scoped_lock lock(mutex);
            ColumnSummary& total_summary = summaries[field.attribute.name];
            total_summary.range.expand(batch_summary.range);
            total_summary.decimal_count = std::max(total_summary.decimal_count, batch_summary.decimal_count);
        }
    };
    read_all_records(reader, add_records, task);
    return summaries;
}

}  // namespace cairn
