use bsp_render_soft::{Demo, Drawing, RasterOptions, Stage, StageOptions, paint};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut stage = Stage::new(vec![Demo::Glass.model()], &StageOptions::default())?;
    let (camera, mut drawing) = (Demo::Glass.camera(), Drawing::default());
    stage.order(camera.view())?.fill(&mut drawing);
    let image = paint(&drawing, &camera, &RasterOptions::new(80, 60))?;
    assert_ne!(image.color(40, 30), image.color(0, 0));
    Ok(())
}
