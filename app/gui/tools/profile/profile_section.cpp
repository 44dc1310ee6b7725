#include "app/gui/tools/profile/profile_section.h"

#include "app/engine/document/document.h"
#include "octree/stream/point_query.h"
#include "renderer/color/color_scheme.h"

namespace cairn {
namespace {

/// The last two attributes of `batch` must be the distance and the offset.
PointBlock build_section_block(PointBatch batch, const std::string& displayed_attribute) {
    batch.position[0] = batch.attributes.rbegin()[1];
    batch.position[1] = batch.attributes.back();
    const Box bounds = Box::from_points(batch.read_positions());
    const double edge_length = std::max(bounds.get_max_edge_length(), 1e-6);
    return build_block(batch, {bounds.min, bounds.min + 2 * edge_length}, displayed_attribute);
}

/// Like `build_section_block`, but stores the elevations as display values, because the block's coordinates lose them.
PointBlock build_elevation_block(PointBatch batch, const ElevationAxis& axis) {
    const std::string column_name = "profile_elevation";
    std::vector<double> elevations(batch.count);
    std::ranges::transform(batch.read_positions(), elevations.begin(),
                           [&](const glm::dvec3& position) { return axis.get_elevation(position); });
    batch.attributes.insert(
        batch.attributes.begin(),
        Column{{column_name, ScalarType::float64}, Bytes::adopt(std::move(elevations)), sizeof(double)});
    PointBlock block = build_section_block(std::move(batch), column_name);
    block.display_values.name = elevation_attribute;
    return block;
}

/// Returns the value of `LayerRequest::elevation_axis`.
std::optional<ElevationAxis> select_elevation_axis(const Tree& tree, ColorSource color_source) {
    const ElevationAxis axis = ElevationAxis::from_tree(tree);
    if (color_source != ColorSource::elevation || axis == ElevationAxis{}) return std::nullopt;
    return ElevationAxis{axis.up * tree.get_axis_scale(), axis.zero_level};
}

/// Returns the finest level whose voxels are at least `pixel_size` wide and number at most `max_point_count` if they
/// fill a corridor of `corridor_area`.
int select_detail_level(const TreeInfo& info, double pixel_size, double corridor_area) {
    if (info.max_detail_level == 0) return 0;
    const double min_voxel_size =
        std::max(pixel_size, std::cbrt(corridor_area * info.bounds.size().z / ProfileSection::max_point_count));
    const double level = std::ceil(std::log2(min_voxel_size / info.get_element_size()));
    return static_cast<int>(std::clamp<double>(level, 0, info.max_detail_level));
}

}  // namespace

double ProfileSection::LayerRequest::get_voxel_size() const {
    return std::ldexp(source->get_info().get_element_size(), detail_level);
}

Diagnostics ProfileSection::load_chunks(const Request& request, const CoordinateSystem& coordinate_system,
                                        ConcurrentQueue<Chunk>& output_queue, const TaskContext& task) {
    std::atomic<std::uint64_t> point_count = 0;
    Diagnostics diagnostics;
    for (const LayerRequest& layer : request.layers) {
        // A corridor narrower than the voxel size would miss most voxel centers.
        const ProfileLine line{request.line.vertices, std::max(request.line.width, layer.get_voxel_size())};
        PointQuery query{request.filter, Corridor(line, coordinate_system), {}, layer.detail_level};
        query.corridor->set_distance_range(request.distance_range);
        const auto enqueue_batch = [&](const PointBatch& batch) {
            PointBlock block = layer.elevation_axis ? build_elevation_block(batch, *layer.elevation_axis)
                                                    : build_section_block(batch, layer.displayed_attribute);
            output_queue.push(
                {layer.source, std::make_shared<const PointBlock>(std::move(block)), layer.get_voxel_size()});
            point_count += batch.count;
            if (point_count >= max_point_count) throw_cancelled();
        };
        std::ranges::move(query_points(layer.source, query, enqueue_batch, task), std::back_inserter(diagnostics));
    }
    return diagnostics;
}

void ProfileSection::update(const Document& document, Executor& executor, const Interval& distance_range,
                            double pixel_size, bool can_start) {
    process_loaded_chunks();
    Request new_request{
        {}, document.get_settings().filter, *document.get_markup().get_profile(), request_.distance_range};
    const Interval padded_range{distance_range.low - distance_range.get_length() / 4,
                                distance_range.high + distance_range.get_length() / 4};
    const std::vector<StyledTree> trees = document.get_scene().get_styled_trees();
    const std::vector<ColorSource> color_sources = select_color_sources(trees, document.get_settings().color_mode);
    for (std::size_t i = 0; const auto& [tree, style] : trees) {
        new_request.layers.push_back(
            {tree->get_source(), style->get_display_attribute(),
             select_detail_level(tree->get_info(), pixel_size, padded_range.get_length() * new_request.line.width),
             select_elevation_axis(*tree, color_sources[i++])});
    }
    const bool is_covered = new_request.distance_range.contains(distance_range.low) &&
                            new_request.distance_range.contains(distance_range.high);
    const bool can_refine =
        point_count_ >= max_point_count && !is_stale_ &&
        2 * distance_range.get_length() < std::min(new_request.distance_range.get_length(), bounds_.size().x);
    if (!is_covered || can_refine || new_request.layers != request_.layers || new_request.line != request_.line)
        new_request.distance_range = padded_range;
    if (new_request == request_ || !can_start) return;

    request_ = std::move(new_request);
    chunk_queue_ = std::make_shared<ConcurrentQueue<Chunk>>();
    is_stale_ = true;
    diagnostics_.clear();
    ++revision_;
    job_ = executor.start_job([request = request_, crs = document.get_scene().get_coordinate_system(),
                               queue = chunk_queue_](const TaskContext& task) {
        try {
            return load_chunks(request, crs, *queue, task);
        } catch (const OperationCancelled&) {
            return Diagnostics{};
        } catch (const std::exception& error) {
            return Diagnostics{to_diagnostic(error)};
        }
    });
}

void ProfileSection::process_loaded_chunks() {
    if (!job_.is_pending()) return;
    const bool is_done = job_.is_done();
    std::vector<Chunk> loaded_chunks = chunk_queue_->pop_all();
    if (loaded_chunks.empty() && !is_done) return;
    if (std::exchange(is_stale_, false)) {
        chunks_.clear();
        bounds_ = {};
        point_count_ = 0;
    }
    for (Chunk& chunk : loaded_chunks) {
        bounds_.expand(chunk.block->bounds);
        point_count_ += chunk.block->count;
        chunks_.push_back(std::move(chunk));
    }
    if (is_done) diagnostics_ = job_.take_result();
    ++revision_;
}

SizedPoints ProfileSection::make_sized_points(std::span<const StyledTree> trees, double min_width) const {
    SizedPoints sized_points;
    for (const Chunk& chunk : chunks_) {
        const auto match = std::ranges::find_if(
            trees, [&](const StyledTree& styled_tree) { return styled_tree.tree->get_source() == chunk.source; });
        if (match == trees.end()) continue;
        sized_points.blocks.push_back({match->tree, match->style, nullptr, chunk.block,
                                       static_cast<std::uint32_t>(sized_points.ranges.size()), 1});
        sized_points.ranges.push_back(
            {0, chunk.block->count, static_cast<float>(std::max(min_width, chunk.voxel_size))});
        sized_points.point_count += chunk.block->count;
    }
    return sized_points;
}

std::string ProfileSection::get_status() const {
    if (!diagnostics_.empty()) return diagnostics_.front().to_string();
    if (point_count_ == 0 && !is_loading() && request_.filter != PointFilter{})
        return "no points pass the clip and filters";
    const auto coarse_layer =
        std::ranges::find_if(request_.layers, [](const LayerRequest& layer) { return layer.detail_level > 0; });
    if (coarse_layer != request_.layers.end())
        return fmt::format("voxels merged by {}", 1 << coarse_layer->detail_level);
    return fmt::format("{} points{}", format_count(point_count_),
                       point_count_ >= max_point_count ? "; zoom in for the rest" : "");
}

}  // namespace cairn
