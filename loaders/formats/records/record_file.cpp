#include "loaders/formats/records/record_file.h"

#include <algorithm>

namespace cairn {
namespace {

class RecordFileReader final : public RandomAccessReader {
public:
    RecordFileReader(InputPtr input, Description description, std::uint64_t offset, std::uint64_t record_count,
                     std::endian byte_order)
        : RandomAccessReader(std::move(description), record_count),
          input_(std::move(input)),
          offset_(offset),
          byte_order_(byte_order) {}

private:
    void read_records(std::uint64_t first_record, std::span<std::byte> output) const override {
        const std::size_t stride = get_layout().stride;
        input_->read(offset_ + first_record * stride, output);
        if (byte_order_ == std::endian::native) return;
        for (const Field& field : get_layout().fields) {
            visit_scalar_type(field.attribute.type, [&]<typename T>(T) {
                for (std::size_t byte_offset = field.offset; byte_offset < output.size(); byte_offset += stride)
                    std::reverse(&output[byte_offset], &output[byte_offset] + sizeof(T));
            });
        }
    }

    InputPtr input_;
    std::uint64_t offset_;
    std::endian byte_order_;
};

}  // namespace

PointReaderPtr read_record_file(InputPtr input, PointReader::Description description, std::uint64_t offset,
                                std::uint64_t record_count, std::endian byte_order) {
    description.layout.validate();
    const std::uint64_t available_count =
        std::min(record_count, (input->size() - std::min(offset, input->size())) / description.layout.stride);
    if (available_count < record_count) {
        description.info.diagnostics.push_back(
            {DiagnosticCode::corrupt_data, format_missing_points_message(available_count, record_count)});
    }
    description.info.point_count = available_count;
    return std::make_shared<RecordFileReader>(std::move(input), std::move(description), offset, available_count,
                                              byte_order);
}

}  // namespace cairn
