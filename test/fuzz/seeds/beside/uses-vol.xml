<scene version="0.6.0">
  <integrator type="volpath"/>
  <shape type="cube">
    <medium type="heterogeneous" name="interior">
      <volume name="density" type="gridvolume"><string name="filename" value="input.vol"/></volume>
      <volume name="albedo" type="gridvolume"><string name="filename" value="colour.vol"/></volume>
    </medium>
  </shape>
</scene>
