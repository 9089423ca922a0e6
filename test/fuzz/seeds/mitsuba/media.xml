<scene version="3.0.0">
  <integrator type="volpath"/>
  <medium type="homogeneous" id="fog">
    <rgb name="sigma_t" value="1, 0.5, 0"/><float name="scale" value="2"/>
    <phase type="hg"><float name="g" value="0.5"/></phase>
  </medium>
  <sensor type="perspective"><ref id="fog"/></sensor>
  <shape type="cube">
    <bsdf type="null"/>
    <ref name="exterior" id="fog"/>
    <medium type="heterogeneous" name="interior">
      <volume name="sigma_t" type="constvolume">
        <float name="value" value="2"/><transform name="to_world"><scale value="2"/></transform>
      </volume>
      <volume name="albedo" type="gridvolume">
        <string name="filename" value="colour.vol"/><boolean name="use_grid_bbox" value="true"/>
      </volume>
    </medium>
  </shape>
  <shape type="sphere"><float name="radius" value="0.5"/><emitter type="area"/></shape>
</scene>
