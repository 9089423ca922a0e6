<scene version="3.0.0">
  <default name="side" value="20"/>
  <path value="."/>
  <integrator type="volpath"><integer name="max_depth" value="3"/></integrator>
  <sensor type="thinlens">
    <string name="focal_length" value="35mm"/><float name="aperture_radius" value="0.1"/>
    <transform name="to_world"><lookat origin="0, 1, 5" target="0, 0, 0" up="0, 1, 0"/></transform>
    <film type="hdrfilm">
      <integer name="width" value="$side"/><integer name="crop_width" value="4"/><rfilter type="tent"/>
    </film>
    <sampler type="independent"><integer name="sample_count" value="2"/></sampler>
  </sensor>
  <emitter type="envmap"><string name="filename" value="colour.pfm"/></emitter>
  <emitter type="spot"><spectrum name="intensity" value="400:1, 700:2"/></emitter>
  <texture type="bitmap" id="image">
    <string name="filename" value="a b.png"/><boolean name="raw" value="true"/>
    <transform name="to_uv"><scale x="2"/></transform>
  </texture>
  <bsdf type="blendbsdf" id="both">
    <ref name="weight" id="image"/>
    <bsdf type="roughconductor"><string name="material" value="Au"/><float name="alpha_u" value="0.3"/></bsdf>
    <bsdf type="bumpmap"><ref id="image"/><bsdf type="principled"><rgb name="base_color" value="1 0 0"/></bsdf></bsdf>
  </bsdf>
  <alias id="both" as="other"/>
  <shape type="shapegroup" id="group">
    <shape type="cube"><ref id="other"/></shape>
    <shape type="obj"><string name="filename" value="uses-input.obj"/></shape>
  </shape>
  <shape type="instance">
    <ref id="group"/>
    <transform name="to_world"><rotate y="1" angle="30"/><matrix value="1 0 0 1 0 2 0 2 0 0 -1 3 0 0 0 1"/></transform>
  </shape>
  <shape type="cylinder">
    <point name="p1" x="1" y="2"/>
    <bsdf type="dielectric"><string name="int_ior" value="water"/></bsdf>
    <medium type="homogeneous" name="interior"><float name="albedo" value="0"/></medium>
  </shape>
  <include filename="part.xml"/>
</scene>
